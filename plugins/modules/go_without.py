DOCUMENTATION = """
module: go_without
short_description: Go on without the optional extras that could not be installed
description:
  - Prints the reasons, and returns the survey without those extras and with no needs left. It reaches no host.
options:
  survey:
    description: >-
      The latest registered result of M(rockslab.lab.survey), M(rockslab.lab.check_fit) or M(rockslab.lab.go_without).
    type: dict
    required: true
  extras:
    description: What M(rockslab.lab.confirm_packages) has returned as C(left_out).
    type: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Go on without the optional extras
  rockslab.lab.go_without:
    survey: "{{ _rockslab_survey }}"
    extras: "{{ _rockslab_installed.left_out }}"
  register: _rockslab_survey
"""

RETURN = """
draft:
  description: The run that the survey belongs to.
  type: str
  returned: success
facts:
  description: The host's CPU, memory, volumes and tuning, as in facts.json.
  type: dict
  returned: success
held_by:
  description: Who has the host's lock, or null.
  type: str
  returned: success
needs:
  description: >-
    What the run needs and the host is not known to have, under the roles C(build) and C(java) that install it.
  type: dict
  returned: success
compiler:
  description: The C++ compiler.
  type: str
  returned: success
is_checked:
  description: Whether M(rockslab.lab.check_fit) has passed the host since it was last surveyed.
  type: bool
  returned: success
"""
