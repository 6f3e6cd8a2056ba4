---
- name: Log in
  ansible.builtin.include_role:
    name: rockslab.lab.login
  when: _rockslab_login.become is not defined

# The names of their packages are in the vars of the role packages.
- name: Install a JDK and Maven
  ansible.builtin.include_role:
    name: rockslab.lab.packages
  vars:
    _rockslab_needs: "{{ _rockslab_java_needs }}"
