---
- name: Run the standard suite
  ansible.builtin.import_playbook: playbooks/bench_standard.yml
