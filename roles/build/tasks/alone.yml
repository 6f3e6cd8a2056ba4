---
# Unlike the role probe, this sizes no work, so a host that is too small for the scenarios can still build.
- name: Read the scenarios and pin RocksDB
  rockslab.lab.begin:
  register: _rockslab_begun
  vars:
    _rockslab_suite: inmem

- name: Log in
  ansible.builtin.import_role:
    name: rockslab.lab.login

- name: Survey the host
  rockslab.lab.survey:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
  register: _rockslab_survey
  become: "{{ _rockslab_login.become }}"
  timeout: 300
