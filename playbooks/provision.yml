- name: Prepare the storage that the inventory names
  hosts: all
  gather_facts: false
  tasks:
    - name: Provision
      ansible.builtin.import_role: {name: rockslab.lab.storage, tasks_from: provision}
