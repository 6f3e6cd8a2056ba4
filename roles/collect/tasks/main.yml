---
- name: Collect the raw files
  rockslab:
    stage: collect
  become: "{{ ansible_facts.rockslab_become | default(false) }}"
