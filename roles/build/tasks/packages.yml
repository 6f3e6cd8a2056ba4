---
- name: Install Java
  ansible.builtin.import_role:
    name: rockslab.lab.java

- name: Install the other programs and headers that the host lacks
  ansible.builtin.include_tasks: install.yml
  when: _rockslab_survey.needs.build | length > 0
