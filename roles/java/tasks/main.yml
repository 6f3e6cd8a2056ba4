---
- name: Look for a JDK and Maven
  rockslab:
    stage: java
  register: java_packages

- name: Install them
  ansible.builtin.include_role:
    name: build
    tasks_from: "{{ ansible_facts.os_family }}.yml"
  vars:
    build_packages: "{{ java_packages }}"
  when: java_packages.missing | length > 0
