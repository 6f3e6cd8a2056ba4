---
- name: Run YCSB's core workloads
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: ycsb
    _rockslab_suite: ycsb
