---
- name: Install a JDK and Maven where the host lacks them
  ansible.builtin.include_tasks: install.yml
  when: _rockslab_java_needs | length > 0
