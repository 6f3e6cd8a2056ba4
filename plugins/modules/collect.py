DOCUMENTATION = """
module: collect
short_description: Fetch a host's raw files
description:
  - >-
    Collects the run that the playbook awaits, or else the runs that the variable C(run) names. With C(collect_stop),
    it stops them first.
  - It fails if a measurement is invalid. It puts the measurements in the fact C(rockslab_result).
options:
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
  started:
    description: The registered result of M(rockslab.lab.start).
    type: dict
  interrupted:
    description: The list of jobs of a playbook that Ctrl-C has ended. The callback rockslab_run passes this path.
    type: str
author: The rockslab authors
"""

EXAMPLES = """
- name: Collect the raw files
  rockslab.lab.collect:
    login: "{{ _rockslab_login }}"
    started: "{{ _rockslab_started }}"
    interrupted: "{{ rockslab_interrupted | default(omit) }}"
  register: _rockslab_started
  become: "{{ _rockslab_login.become }}"
"""

RETURN = """
is_awaited:
  description: >-
    Always false. Register the result in place of that of M(rockslab.lab.start), so that the run is collected once.
  type: bool
  returned: success
"""
