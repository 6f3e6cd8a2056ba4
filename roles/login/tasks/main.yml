---
- name: Find the host's Python and distribution
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr, platform]
  become: false
  timeout: 300

- name: Find the lab's folders and check for root
  rockslab:
    stage: login
  become: true
  timeout: 300
