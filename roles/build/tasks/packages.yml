---
- name: Install what the host lacks
  rockslab:
    stage: packages
  become: "{{ rockslab_become }}"
