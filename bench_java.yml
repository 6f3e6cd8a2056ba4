---
- name: Run the RocksJava suite
  ansible.builtin.import_playbook: playbooks/bench_java.yml
