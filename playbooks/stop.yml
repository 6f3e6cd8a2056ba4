---
- name: End runs and builds, and keep what was measured
  hosts: all
  gather_facts: false
  roles:
    - rockslab.lab.login
    - role: rockslab.lab.collect
      rockslab_collect_stop: true
