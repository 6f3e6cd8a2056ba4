- name: List each host's drives, with inventory lines for the free ones
  hosts: all
  gather_facts: false
  tasks:
    - name: List
      ansible.builtin.import_role: {name: rockslab.lab.storage, tasks_from: list}
