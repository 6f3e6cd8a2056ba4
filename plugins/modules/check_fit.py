DOCUMENTATION = """
module: check_fit
short_description: Refuse a host that cannot take the work, and print its plan
description:
  - >-
    It fails if the host is in use, is short of memory or space, or lacks something that the lab cannot install. It
    reaches no host.
  - It returns the survey, without the needs that the host meets, and without a disk baseline that does not fit.
options:
  run:
    description: The registered result of M(rockslab.lab.begin).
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
- name: Check that the work fits
  rockslab.lab.check_fit:
    run: "{{ _rockslab_begun }}"
    survey: "{{ _rockslab_survey }}"
    missing: "{{ _rockslab_packages.missing }}"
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
