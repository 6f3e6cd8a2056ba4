---
- name: Fetch detached or interrupted runs
  hosts: all
  gather_facts: false
  roles: [login, collect]
