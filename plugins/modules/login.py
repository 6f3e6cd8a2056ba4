DOCUMENTATION = """
module: login
short_description: Find the lab's folders on a host, and check for root
description:
  - Reads the variables of the role login, and tries C(become). It changes nothing.
  - It fails if a sudo password was given and does not lead to root.
author: The rockslab authors
"""

EXAMPLES = """
- name: Find the lab's folders and check for root
  rockslab.lab.login:
  register: _rockslab_login
  become: true
"""

RETURN = """
cache_dir:
  description: Where the host keeps its builds.
  type: str
  returned: success
state_dir:
  description: Where the host keeps runs until they are collected.
  type: str
  returned: success
data_dir:
  description: The variable of that name, with C(~) expanded.
  type: str
  returned: success
wal_dir:
  description: The variable of that name, with C(~) expanded.
  type: str
  returned: success
lock_name:
  description: The name of the host's lock.
  type: str
  returned: success
hang_limit:
  description: The seconds for which a step may do nothing.
  type: int
  returned: success
reconnect_limit:
  description: The seconds for which a lost host is tried again.
  type: int
  returned: success
has_root:
  description: Whether the lab is root, or can become it.
  type: bool
  returned: success
become:
  description: The value of C(become) for a task that wants root where it can be had.
  type: bool
  returned: success
way_to_root:
  description: Advice for a host on which the lab has no root.
  type: str
  returned: success
"""
