---
- name: Survey the host again, now that it is provisioned
  ansible.builtin.import_role:
    name: probe
    tasks_from: survey.yml
  when: not ansible_check_mode

- name: Start the runner
  rockslab:
    stage: start
  become: "{{ rockslab_become }}"
  when: not ansible_check_mode

- name: Follow the run
  rockslab:
    stage: follow
  become: "{{ rockslab_become }}"
  when: not ansible_check_mode and not rockslab_detach
