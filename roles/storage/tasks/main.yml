- name: Provision the storage that the inventory names
  ansible.builtin.include_tasks: provision.yml
  when: storage | default(none) is truthy
