# A unit left from an old line of fstab would unmount the next volume at that path, for lack of its own device.
- name: Have systemd read fstab again
  ansible.builtin.systemd_service:
    daemon_reload: true
  become: true
  when: _rockslab_storage_plan.reload_systemd and not ansible_check_mode
