---
- name: Survey the host
  rockslab:
    stage: survey
  become: "{{ rockslab_become }}"

- name: Size the work for all hosts  # noqa: run-once[task]
  rockslab:
    stage: size
  run_once: true
