---
- name: Read the scenarios and pin RocksDB
  rockslab.lab.begin:
  register: _rockslab_begun

- name: Log in
  ansible.builtin.import_role:
    name: rockslab.lab.login

- name: Survey the host and size the work
  ansible.builtin.import_tasks: survey.yml

- name: Find what the host lacks
  ansible.builtin.import_role:
    name: rockslab.lab.packages
    tasks_from: find.yml

- name: Check that the work fits
  rockslab.lab.check_fit:
    run: "{{ _rockslab_begun | default(omit) }}"
    survey: "{{ _rockslab_survey | default(omit) }}"
    missing: "{{ _rockslab_packages.missing | default([]) }}"
  register: _rockslab_survey
