- name: List the drives
  rockslab.lab.list_drives:
  become: true
  throttle: 10
