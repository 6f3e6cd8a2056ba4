DOCUMENTATION = """
module: find_packages
short_description: Find the programs and headers that a host lacks
description:
  - Checks for what works, and not for packages, so it accepts what was installed in another way. It changes nothing.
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
- name: Check for make, and for fio as an extra
  rockslab.lab.find_packages:
    login: "{{ _rockslab_login }}"
    needs: {make: "", fio: the disk baseline}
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
"""
