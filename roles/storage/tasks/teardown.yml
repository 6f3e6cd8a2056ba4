- name: Look for the host's journal
  rockslab.lab.find_journal:
  register: _rockslab_journal
  throttle: 10

- name: Undo what the journal lists
  when: _rockslab_journal.has_journal
  become: true
  block:
    - name: Check every volume
      rockslab.lab.plan_teardown:
      register: _rockslab_storage_plan

    - name: Remove the volumes from fstab
      ansible.posix.mount:
        state: absent_from_fstab
        path: "{{ item.path }}"
        fstab: "{{ _rockslab_storage_plan.fstab_path }}"
      loop: "{{ _rockslab_storage_plan.fstab }}"
      loop_control:
        label: "{{ item.path }}"
      when: not ansible_check_mode

    - name: Tell systemd
      ansible.builtin.import_tasks: reload_systemd.yml

    - name: Unmount and erase the volumes
      rockslab.lab.tear_down:
        order: "{{ _rockslab_storage_plan.order }}"
      when: not ansible_check_mode
