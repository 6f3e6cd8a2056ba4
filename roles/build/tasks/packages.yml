---
- name: Install what the host lacks
  rockslab:
    stage: packages
  become: "{{ ansible_facts.rockslab_become | default(false) }}"
