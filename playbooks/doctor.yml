---
- name: Say whether each host is ready, and change nothing
  hosts: all
  gather_facts: false
  check_mode: true
  vars:
    suite: inmem
    _rockslab_suite: inmem
  tasks:
    - name: Read the scenarios and pin RocksDB
      rockslab.lab.begin:
      register: _rockslab_begun

    - name: Reach the host and find its Python
      ansible.builtin.import_role:
        name: rockslab.lab.packages
        tasks_from: python.yml

    - name: Log in
      ansible.builtin.import_role:
        name: rockslab.lab.login

    - name: Survey the host and size the work
      ansible.builtin.import_role:
        name: rockslab.lab.probe
        tasks_from: survey.yml

    - name: Find what the host lacks
      ansible.builtin.import_role:
        name: rockslab.lab.packages
        tasks_from: find.yml

    - name: Judge the host
      rockslab.lab.doctor:
        run: "{{ _rockslab_begun }}"
        login: "{{ _rockslab_login }}"
        survey: "{{ _rockslab_survey }}"
        missing: "{{ _rockslab_packages.missing }}"
      become: "{{ _rockslab_login.become }}"
