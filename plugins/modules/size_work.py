DOCUMENTATION = """
module: size_work
short_description: Choose the size of the work for all hosts
description:
  - Sizes the run for the smallest host, and refuses the run if a host's raw drives are refused. It reaches no host.
  - The sizes of a resumed run, and of one that a host has started, stay as they are.
options:
  run:
    description: The registered result of M(rockslab.lab.begin).
    type: dict
    required: true
  surveys:
    description: The registered results of M(rockslab.lab.survey), one for each host.
    type: list
    elements: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Size the work for all hosts
  rockslab.lab.size_work:
    run: "{{ _rockslab_begun }}"
    surveys: "{{ ansible_play_hosts | map('extract', hostvars, '_rockslab_survey') | list }}"
  run_once: true
"""

RETURN = """# It returns only the values that every module does."""
