---
# Unlike the role probe, this sizes no work, so a host that is too small for the scenarios can still build.
- name: Read the scenarios and pin RocksDB
  rockslab:
    stage: begin
  vars:
    _rockslab_suite: inmem

- name: Log in
  ansible.builtin.import_role:
    name: login

- name: Survey the host
  rockslab:
    stage: survey
  become: "{{ ansible_facts.rockslab_become }}"
  timeout: 300
