DOCUMENTATION = """
module: doctor
short_description: Say whether a host is ready for a run
description:
  - Also prints what would spoil the measurements. It fails if the host is not ready, and changes nothing.
options:
  run:
    description: The registered result of M(rockslab.lab.begin).
    type: dict
    required: true
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
  survey:
    description: >-
      The latest registered result of M(rockslab.lab.survey), M(rockslab.lab.check_fit) or M(rockslab.lab.go_without).
    type: dict
    required: true
  missing:
    description: What M(rockslab.lab.find_packages) has returned under this name.
    type: list
    elements: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Judge the host
  rockslab.lab.doctor:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
    survey: "{{ _rockslab_survey }}"
    missing: "{{ _rockslab_packages.missing }}"
  become: "{{ _rockslab_login.become }}"
"""

RETURN = """# It returns only the values that every module does."""
