---
- name: Run the paced mixed-load suite
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: nvme
    _rockslab_suite: nvme
