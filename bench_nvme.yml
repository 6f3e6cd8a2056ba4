---
- name: Run the paced mixed-load suite
  ansible.builtin.import_playbook: playbooks/bench_nvme.yml
