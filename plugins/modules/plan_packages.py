DOCUMENTATION = """
module: plan_packages
short_description: Choose the commands that install what a host lacks
description:
  - Looks as M(rockslab.lab.find_packages) does, and prints the packages. The role packages runs the commands.
  - It fails if the run itself needs something that the lab cannot install, as on a host without root.
options:
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
  needs:
    description: >-
      Requirements, as rockslab/build/requirements.py names them. The value of each is the optional extra that it is
      for, or an empty text if the run itself needs it.
    type: dict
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
- name: Choose the packages for a JDK
  rockslab.lab.plan_packages:
    login: "{{ _rockslab_login }}"
    needs: {jdk: ""}
    compiler: "{{ _rockslab_survey.compiler }}"
    family: "{{ _rockslab_family }}"
  register: _rockslab_packages
"""

RETURN = """
missing:
  description: >-
    What the host lacks, with one entry for the run itself and one for each optional extra. Each has the C(names), the
    C(installation) and a C(remedy) for the user.
  type: list
  returned: success
must_install:
  description: Whether anything is missing. It is false in check mode.
  type: bool
  returned: success
commands:
  description: The commands in order, each with its C(argv) and the C(extra) that it is for.
  type: list
  returned: success
environment:
  description: The environment for the commands. It keeps packages from asking questions and restarting services.
  type: dict
  returned: success
services:
  description: The services that the packages start, and that nobody has asked for.
  type: list
  returned: success
deadline:
  description: Until when to wait for another package manager, in seconds since 1970.
  type: int
  returned: success
"""
