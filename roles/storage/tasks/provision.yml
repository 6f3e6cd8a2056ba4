- name: Read the storage in the inventory
  rockslab: {stage: storage, do: read_inventory}
  register: _storage_wanted
  any_errors_fatal: true

# One refusal stops the fleet: a mistake in a group's variables is a mistake for all its hosts.
- name: Check every drive and path
  rockslab: {stage: storage, do: plan_provisioning}
  become: "{{ _storage_wanted.needs_root }}"
  register: _storage_plan
  any_errors_fatal: true

# On Debian, mdadm recommends a mail server.
- name: Install the tools for arrays and filesystems
  ansible.builtin.package:
    name: "{{ _storage_plan.packages }}"
    update_cache: true
    install_recommends: "{{ false if _storage_plan.apt else omit }}"
    lock_timeout: "{{ 600 if _storage_plan.apt else omit }}"
  become: true
  when: _storage_plan.packages | length > 0 and not ansible_check_mode

- name: Make and mount the volumes
  rockslab: {stage: storage, do: provision}
  become: true
  when: _storage_plan.work and not ansible_check_mode

- name: Mount the volumes at every boot
  ansible.posix.mount:
    state: present
    src: "{{ item.source }}"
    path: "{{ item.path }}"
    fstype: "{{ item.filesystem }}"
    opts: "{{ item.options }}"
    fstab: "{{ _storage_plan.fstab_path }}"
  become: true
  loop: "{{ _storage_plan.fstab }}"
  loop_control:
    label: "{{ item.path }}"
  when: not ansible_check_mode

- name: Tell systemd
  ansible.builtin.import_tasks: reload_systemd.yml
