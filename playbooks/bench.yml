---
- name: Run scenarios and collect their results
  hosts: all
  gather_facts: false
  roles:
    - rockslab.lab.probe
    - rockslab.lab.storage
    - rockslab.lab.build
    - rockslab.lab.bench
    - role: rockslab.lab.collect
      when: not ansible_check_mode and not _rockslab_begun.is_detached | default(false)
