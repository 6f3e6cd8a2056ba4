---
- name: Decide between machines or drives
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: hardware
    _rockslab_suite: hardware
