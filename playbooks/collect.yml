---
- name: Fetch detached or interrupted runs
  hosts: all
  gather_facts: false
  roles: [rockslab.lab.login, rockslab.lab.collect]
