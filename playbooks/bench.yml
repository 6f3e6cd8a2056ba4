---
- name: Run scenarios and collect their results
  hosts: all
  gather_facts: false
  roles:
    - probe
    - storage
    - build
    - bench
    - role: collect
      when: not ansible_check_mode and not ansible_facts.rockslab_detached | default(false)
