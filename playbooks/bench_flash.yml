---
- name: Run the flash suite
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: flash
