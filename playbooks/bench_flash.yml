---
- name: Run the flash suite
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: flash
    _rockslab_suite: flash
