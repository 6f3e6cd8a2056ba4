---
- name: Look for missing packages
  rockslab:
    stage: packages
  register: build_packages

- name: Install them
  ansible.builtin.include_tasks: "{{ ansible_facts.os_family }}.yml"
  when: build_packages.missing | length > 0

- name: Offer cached builds to hosts of the same kind
  rockslab:
    stage: build
    offer: true
  become: false
  when: not ansible_check_mode and ansible_play_hosts | length > 1

- name: Build what is not cached
  rockslab:
    stage: build
  become: false
