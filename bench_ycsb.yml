---
- name: Run YCSB's core workloads
  ansible.builtin.import_playbook: playbooks/bench_ycsb.yml
