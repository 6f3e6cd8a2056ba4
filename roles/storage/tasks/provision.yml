- name: Read the storage in the inventory
  rockslab.lab.read_storage:
  register: _rockslab_storage_wanted
  any_errors_fatal: true

# One refusal stops the fleet: a mistake in a group's variables is a mistake for all its hosts.
- name: Check every drive and path
  rockslab.lab.plan_provisioning:
  become: "{{ _rockslab_storage_wanted.needs_root }}"
  register: _rockslab_storage_plan
  throttle: 10
  any_errors_fatal: true

- name: Install the programs for arrays and filesystems
  when: _rockslab_storage_plan.needs | length > 0 and not ansible_check_mode
  block:
    - name: Log in
      ansible.builtin.include_role:
        name: rockslab.lab.login

    - name: Install what the host lacks
      ansible.builtin.include_role:
        name: rockslab.lab.packages
      vars:
        _rockslab_needs: "{{ _rockslab_storage_plan.needs }}"

- name: Make and mount the volumes
  rockslab.lab.provision:
    order: "{{ _rockslab_storage_plan.order }}"
  become: true
  when: _rockslab_storage_plan.work and not ansible_check_mode

- name: Mount the volumes at every boot
  ansible.posix.mount:
    state: present
    src: "{{ item.source }}"
    path: "{{ item.path }}"
    fstype: "{{ item.filesystem }}"
    opts: "{{ item.options }}"
    fstab: "{{ _rockslab_storage_plan.fstab_path }}"
  become: true
  loop: "{{ _rockslab_storage_plan.fstab }}"
  loop_control:
    label: "{{ item.path }}"
  when: not ansible_check_mode

- name: Tell systemd
  ansible.builtin.import_tasks: reload_systemd.yml
