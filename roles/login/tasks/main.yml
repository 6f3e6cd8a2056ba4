---
# By default, the sshd of a jump host drops connections while 10 others are logging in. Later tasks reuse this one.
- name: Connect
  rockslab.lab.connect:
  become: false
  throttle: 10
  timeout: 300

- name: Find the host's Python and distribution
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr, platform]
  become: false
  throttle: 10
  timeout: 300

- name: Find the lab's folders and check for root
  rockslab.lab.login:
  register: _rockslab_login
  become: true
  timeout: 300
