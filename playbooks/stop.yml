---
- name: End runs and builds, and keep what was measured
  hosts: all
  gather_facts: false
  roles:
    - login
    - role: collect
      rockslab_collect_stop: true
