---
- name: Collect the raw files
  rockslab:
    stage: collect
    stop: "{{ collect_stop | default(false) }}"
  become: "{{ rockslab_become }}"
