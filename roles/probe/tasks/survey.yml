---
- name: Survey the host
  rockslab.lab.survey:
    run: "{{ _rockslab_begun | default(omit) }}"
    login: "{{ _rockslab_login | default(omit) }}"
    earlier: "{{ _rockslab_survey | default(omit) }}"
  register: _rockslab_survey
  become: "{{ _rockslab_login.become | default(false) }}"
  timeout: 300

- name: Size the work for all hosts  # noqa: run-once[task]
  rockslab.lab.size_work:
    run: "{{ _rockslab_begun | default(omit) }}"
    surveys: "{{ ansible_play_hosts | map('extract', hostvars, '_rockslab_survey') | select('defined') | list }}"
  run_once: "{{ _rockslab_begun.hosts_move_together | default(false) }}"
