---
# A family that has no file gets no packages: the lab names what the host lacks, and the user installs it.
- name: Read the packages of the host's family of distributions
  ansible.builtin.include_vars:
    file: "{{ item }}"
    name: _rockslab_family
  with_first_found:
    - files: ["{{ role_path }}/vars/{{ ansible_facts.os_family | default('unknown') }}.yml"]
      skip: true
