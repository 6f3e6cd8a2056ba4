DOCUMENTATION = """
module: survey
short_description: Read a host's CPU, memory and storage
description:
  - >-
    Also checks the variables C(tuning), C(storage), C(raw_drives) and C(thresholds) against the host. It changes
    nothing.
options:
  run:
    description: The registered result of M(rockslab.lab.begin).
    type: dict
    required: true
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
  earlier:
    description: An earlier survey. If it is of the same run, its decision to leave out the disk baseline holds.
    type: dict
author: The rockslab authors
"""

EXAMPLES = """
- name: Survey the host
  rockslab.lab.survey:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
    earlier: "{{ _rockslab_survey | default(omit) }}"
  register: _rockslab_survey
  become: "{{ _rockslab_login.become }}"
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
