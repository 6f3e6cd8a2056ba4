DOCUMENTATION = """
module: find_python
short_description: Check that a host answers, and has a Python that Ansible can use
description:
  - It needs only a shell on the host. If Python is missing, it fails with the command that installs it.
options:
  families:
    description: The files in the vars of the role packages.
    type: list
    elements: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Reach the host and find its Python
  rockslab.lab.find_python:
    families: "{{ [_rockslab_family] }}"
  become: false
"""

RETURN = """
version:
  description: The version of Python, such as C(3.11).
  type: str
  returned: success
"""
