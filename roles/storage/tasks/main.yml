- name: Provision the storage that the inventory names
  ansible.builtin.include_tasks: provision.yml
  when: >-
    rockslab_storage is truthy
    or (not rockslab_prefixed_only | default(false, true) | bool and storage | default(none) is truthy)
