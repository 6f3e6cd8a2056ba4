---
- name: Run the RocksJava suite
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: java
    _rockslab_suite: java
