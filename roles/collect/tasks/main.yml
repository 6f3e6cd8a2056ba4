---
- name: Collect the raw files
  rockslab.lab.collect:
    login: "{{ _rockslab_login | default(omit) }}"
    started: "{{ _rockslab_started | default(omit) }}"
    interrupted: "{{ rockslab_interrupted | default(omit) }}"
  register: _rockslab_started
  become: "{{ _rockslab_login.become | default(false) }}"
