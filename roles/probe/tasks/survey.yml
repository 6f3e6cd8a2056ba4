---
- name: Survey the host
  rockslab:
    stage: survey
  become: "{{ rockslab_become }}"
  timeout: 300

- name: Size the work for all hosts  # noqa: run-once[task]
  rockslab:
    stage: size
  run_once: true
