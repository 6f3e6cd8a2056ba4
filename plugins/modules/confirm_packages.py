DOCUMENTATION = """
module: confirm_packages
short_description: Check that a host has what it lacked
description:
  - It fails if the host still lacks something that the run itself needs, and gives the package manager's reason.
options:
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
  missing:
    description: What M(rockslab.lab.plan_packages) has returned under this name.
    type: list
    elements: dict
    required: true
  outcomes:
    description: The results of a loop of M(ansible.builtin.shell) over the planned commands.
    type: list
    elements: dict
    required: true
  compiler:
    description: The C++ compiler with which headers are looked for.
    type: str
    default: g++
  family:
    description: The host's file from the vars of the role packages. Without it, nothing can be installed.
    type: dict
author: The rockslab authors
"""

EXAMPLES = """
- name: Check that the host has what it lacked
  rockslab.lab.confirm_packages:
    login: "{{ _rockslab_login }}"
    missing: "{{ _rockslab_packages.missing }}"
    outcomes: "{{ _rockslab_commands.results }}"
    compiler: "{{ _rockslab_survey.compiler }}"
    family: "{{ _rockslab_family }}"
  register: _rockslab_installed
"""

RETURN = """
left_out:
  description: The reason for each optional extra that could not be installed.
  type: dict
  returned: success
"""
