DOCUMENTATION = """
module: follow
short_description: Print a run's progress until it ends
description:
  - It tries a lost connection again for as long as C(reconnect_limit) allows, and returns at once for a detached run.
options:
  started:
    description: The registered result of M(rockslab.lab.start).
    type: dict
    required: true
  login:
    description: The registered result of M(rockslab.lab.login).
    type: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Follow the run
  rockslab.lab.follow:
    started: "{{ _rockslab_started }}"
    login: "{{ _rockslab_login }}"
  become: "{{ _rockslab_login.become }}"
"""

RETURN = """
state:
  description: How the run ended on this host, such as C(finished) or C(stopped). A detached run has none.
  type: str
  returned: success
"""
