DOCUMENTATION = """
module: start
short_description: Make a host's plan and start the runner
description:
  - >-
    Stores the run on the control node, and leaves the runner working on the host. It sets the fact
    C(rockslab_result).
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
  built:
    description: The registered result of M(rockslab.lab.build).
    type: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Start the runner
  rockslab.lab.start:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
    survey: "{{ _rockslab_survey }}"
    built: "{{ _rockslab_built }}"
  register: _rockslab_started
  become: "{{ _rockslab_login.become }}"
"""

RETURN = """
is_awaited:
  description: Whether the playbook is to follow the run and collect it. It is false for a detached run.
  type: bool
  returned: success
name:
  description: The run's name.
  type: str
  returned: success
folder:
  description: The run's folder on the control node.
  type: str
  returned: success
"""
