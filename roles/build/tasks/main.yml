---
- name: Find out what to build, unless the role probe has
  ansible.builtin.include_tasks: alone.yml
  when: not _rockslab_survey.is_checked | default(false)

- name: Install packages
  ansible.builtin.import_tasks: packages.yml

- name: Offer cached builds to hosts of the same kind
  rockslab.lab.offer_builds:
    run: "{{ _rockslab_begun | default(omit) }}"
    login: "{{ _rockslab_login | default(omit) }}"
    survey: "{{ _rockslab_survey | default(omit) }}"
  become: false
  when: not ansible_check_mode and ansible_play_hosts | length > 1

- name: Build what is not cached
  rockslab.lab.build:
    run: "{{ _rockslab_begun | default(omit) }}"
    login: "{{ _rockslab_login | default(omit) }}"
    survey: "{{ _rockslab_survey | default(omit) }}"
  register: _rockslab_built
  become: false
