DOCUMENTATION = """
module: find_journal
short_description: Tell whether the lab has provisioned a host
description:
  - It needs no root, and changes nothing.
author: The rockslab authors
"""

EXAMPLES = """
- name: Look for the host's journal
  rockslab.lab.find_journal:
  register: _rockslab_journal
"""

RETURN = """
has_journal:
  description: Whether the host has a journal of volumes.
  type: bool
  returned: success
"""
