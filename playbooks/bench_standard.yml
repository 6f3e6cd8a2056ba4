---
- name: Run the workloads of RocksDB's benchmark.sh
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: standard
    _rockslab_suite: standard
