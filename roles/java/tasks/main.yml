---
# The build role does this too, so only a playbook that lists this role without that one needs it.
- name: Install what the host lacks, a JDK and Maven included
  ansible.builtin.import_role:
    name: build
    tasks_from: packages.yml
