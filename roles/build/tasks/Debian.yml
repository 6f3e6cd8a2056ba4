---
# One dead third-party repository must not stop the others from serving.
- name: Refresh the package lists
  ansible.builtin.apt:
    update_cache: true
    update_cache_retries: 1
  become: "{{ rockslab_become }}"
  changed_when: false
  failed_when: false

- name: Install packages
  ansible.builtin.apt:
    name: "{{ build_packages.missing }}"
    install_recommends: false
    lock_timeout: 600
  become: "{{ rockslab_become }}"
