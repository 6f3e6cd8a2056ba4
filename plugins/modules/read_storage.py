DOCUMENTATION = """
module: read_storage
short_description: Check the variables that name volumes
description:
  - Reads the variables C(storage) and C(wipe). It reaches no host.
author: The rockslab authors
"""

EXAMPLES = """
- name: Read the storage in the inventory
  rockslab.lab.read_storage:
  register: _rockslab_storage_wanted
"""

RETURN = """
needs_root:
  description: Whether the lab is to make any of the volumes.
  type: bool
  returned: success
"""
