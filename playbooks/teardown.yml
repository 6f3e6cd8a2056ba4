- name: Undo what was provisioned
  hosts: all
  gather_facts: false
  tasks:
    - name: Tear down
      ansible.builtin.import_role: {name: rockslab.lab.storage, tasks_from: teardown}
