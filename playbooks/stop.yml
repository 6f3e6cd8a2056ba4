---
- name: End runs and builds, and keep what was measured
  hosts: all
  gather_facts: false
  roles:
    - login
    - role: collect
      collect_stop: true
