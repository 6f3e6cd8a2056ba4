---
- name: Run the in-memory suite
  ansible.builtin.import_playbook: playbooks/bench_inmem.yml
