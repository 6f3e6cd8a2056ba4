---
- name: Read the scenarios and pin RocksDB  # noqa: run-once[task]
  rockslab:
    stage: begin
  run_once: true

- name: Log in
  ansible.builtin.import_role:
    name: login

- name: Survey the host and size the work
  ansible.builtin.import_tasks: survey.yml

- name: Check that the work fits
  rockslab:
    stage: preview
  when: not rockslab_resume
