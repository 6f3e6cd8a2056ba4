---
- name: Look for missing packages
  rockslab:
    stage: packages
  register: build_packages

- name: Install them
  ansible.builtin.include_tasks: "{{ ansible_facts.os_family }}.yml"
  when: build_packages.missing | length > 0

- name: Build what is not cached
  rockslab:
    stage: build
  become: false
  when: not ansible_check_mode
