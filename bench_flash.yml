---
- name: Run the flash suite
  ansible.builtin.import_playbook: playbooks/bench_flash.yml
