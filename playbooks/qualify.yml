---
- name: Measure each volume with fio, and judge it by the thresholds
  ansible.builtin.import_playbook: bench.yml
  vars:
    suite: qualify
    _rockslab_suite: qualify
