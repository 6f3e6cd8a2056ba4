---
- name: Survey the host
  rockslab:
    stage: survey
  become: "{{ ansible_facts.rockslab_become | default(false) }}"
  timeout: 300

- name: Size the work for all hosts  # noqa: run-once[task]
  rockslab:
    stage: size
  run_once: "{{ ansible_facts.rockslab_in_step | default(false) }}"
