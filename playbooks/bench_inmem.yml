---
- name: Run the in-memory suite
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: inmem
    _rockslab_suite: inmem
