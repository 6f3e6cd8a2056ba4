---
- name: Read the names of the packages
  ansible.builtin.import_tasks: family.yml

- name: Check for the programs and headers that the run needs
  rockslab.lab.find_packages:
    login: "{{ _rockslab_login | default(omit) }}"
    needs: "{{ _rockslab_survey.needs.build | combine(_rockslab_survey.needs.java) }}"
    compiler: "{{ _rockslab_survey.compiler | default(omit) }}"
    family: "{{ _rockslab_family | default(omit) }}"
  register: _rockslab_packages
