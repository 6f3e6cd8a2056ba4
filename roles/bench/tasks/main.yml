---
- name: Run the scenarios
  when: not ansible_check_mode
  block:
    - name: Survey the host again, now that it is provisioned
      ansible.builtin.import_role:
        name: rockslab.lab.probe
        tasks_from: survey.yml

    - name: Start the runner
      rockslab.lab.start:
        run: "{{ _rockslab_begun | default(omit) }}"
        login: "{{ _rockslab_login | default(omit) }}"
        survey: "{{ _rockslab_survey | default(omit) }}"
        built: "{{ _rockslab_built | default(omit) }}"
      register: _rockslab_started
      become: "{{ _rockslab_login.become | default(false) }}"

    # The first step is timed from now on, so a task before this one would take CPU time from it.
    - name: Follow the run
      rockslab.lab.follow:
        started: "{{ _rockslab_started | default(omit) }}"
        login: "{{ _rockslab_login | default(omit) }}"
      become: "{{ _rockslab_login.become | default(false) }}"
