---
- name: Build the programs that the scenarios need, and run nothing
  hosts: all
  gather_facts: false
  roles: [rockslab.lab.build]
