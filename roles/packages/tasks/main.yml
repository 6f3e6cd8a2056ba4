---
# Installs _rockslab_needs, and names in _rockslab_installed.left_out the optional extras that it could not install.
- name: Read the names of the packages
  ansible.builtin.import_tasks: family.yml

- name: Choose the packages for what the host lacks
  rockslab.lab.plan_packages:
    login: "{{ _rockslab_login | default(omit) }}"
    needs: "{{ _rockslab_needs }}"
    compiler: "{{ _rockslab_survey.compiler | default(omit) }}"
    family: "{{ _rockslab_family | default(omit) }}"
  register: _rockslab_packages

- name: Install them
  when: _rockslab_packages.must_install
  become: "{{ _rockslab_login.become }}"
  block:
    # The module dnf does not run on RHEL 8 from Ansible 10 on. The module apt first installs python3-apt, without
    # waiting for a busy package manager. A failure is judged below, by what the host still lacks.
    - name: Run the package manager
      ansible.builtin.shell:
        # A package's scripts need the sbin folders, which not every sudo puts on the path.
        cmd: PATH="$PATH:/usr/sbin:/sbin" {{ item.argv | map('quote') | join(' ') }} </dev/null
      environment: "{{ _rockslab_packages.environment }}"
      loop: "{{ _rockslab_packages.commands }}"
      loop_control:
        label: "{{ item.argv | join(' ') }}"
      register: _rockslab_commands
      changed_when: _rockslab_commands.rc == 0
      failed_when: false
      until: >-
        _rockslab_commands.rc == 0
        or (_rockslab_commands.stdout ~ _rockslab_commands.stderr) is not search(_rockslab_family.busy)
        or now().timestamp() > _rockslab_packages.deadline
      retries: 1000
      delay: 3
      vars:
        _rockslab_waits_because: another package manager is running; waiting up to 15 minutes

    # A host without systemd starts none, so a failure means nothing.
    - name: Switch off the services that the packages have started
      ansible.builtin.systemd_service:
        name: "{{ item }}"
        state: stopped
        enabled: false
      loop: "{{ _rockslab_packages.services }}"
      failed_when: false

    - name: Check that the host has what it lacked
      rockslab.lab.confirm_packages:
        login: "{{ _rockslab_login }}"
        missing: "{{ _rockslab_packages.missing }}"
        outcomes: "{{ _rockslab_commands.results | default([]) }}"
        compiler: "{{ _rockslab_survey.compiler | default(omit) }}"
        family: "{{ _rockslab_family | default(omit) }}"
      register: _rockslab_installed
