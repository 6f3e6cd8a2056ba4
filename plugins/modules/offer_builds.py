DOCUMENTATION = """
module: offer_builds
short_description: Copy a host's cached builds to the control node
description:
  - M(rockslab.lab.build) then hands them to the other hosts of the same kind, which need not compile.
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
author: The rockslab authors
"""

EXAMPLES = """
- name: Offer cached builds to hosts of the same kind
  rockslab.lab.offer_builds:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
    survey: "{{ _rockslab_survey }}"
  become: false
"""

RETURN = """
offered:
  description: The titles of the builds that the host has.
  type: list
  returned: success
"""
