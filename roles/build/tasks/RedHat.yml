---
# gflags and jemalloc are in EPEL. RHEL itself has no epel-release, so there EPEL must be set up beforehand.
- name: Add EPEL
  ansible.builtin.dnf:
    name: epel-release
  become: "{{ rockslab_become }}"
  when: ansible_facts.distribution in ["AlmaLinux", "CentOS", "Rocky"]

# snappy-devel is in the builder repository, which each distribution names in its own way. A pattern that
# matches no repository is no error.
- name: Install packages
  ansible.builtin.dnf:
    name: "{{ build_packages.missing }}"
    enablerepo:
      - cr[b]
      - "[Pp]ower[Tt]ools"
      - codeready-builder-for-rhel-*-{{ ansible_facts.architecture }}-rpms
  become: "{{ rockslab_become }}"
