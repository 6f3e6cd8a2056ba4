---
- name: Install what the host lacks
  ansible.builtin.include_role:
    name: rockslab.lab.packages
  vars:
    _rockslab_needs: "{{ _rockslab_survey.needs.build }}"

- name: Go on without the optional extras that could not be installed
  rockslab.lab.go_without:
    survey: "{{ _rockslab_survey }}"
    extras: "{{ _rockslab_installed.left_out | default({}) }}"
  register: _rockslab_survey
