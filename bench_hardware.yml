---
- name: Decide between machines or drives
  ansible.builtin.import_playbook: playbooks/bench_hardware.yml
