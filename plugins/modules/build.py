DOCUMENTATION = """
module: build
short_description: Give a host every build that the run needs
description:
  - >-
    Takes each from the host's cache or from a host of its kind, or else builds it. In check mode it only refuses a
    wrong compiler or path.
  - It sets the fact C(rockslab_builds), which maps each title to the build's folder.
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
- name: Build what is not cached
  rockslab.lab.build:
    run: "{{ _rockslab_begun }}"
    login: "{{ _rockslab_login }}"
    survey: "{{ _rockslab_survey }}"
  register: _rockslab_built
  become: false
"""

RETURN = """
draft:
  description: The run that the builds are for. It is empty in check mode.
  type: str
  returned: success
builds:
  description: The record of each build by its title, as in builds.json.
  type: dict
  returned: success
"""
