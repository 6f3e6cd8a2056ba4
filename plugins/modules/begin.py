DOCUMENTATION = """
module: begin
short_description: Begin a run
description:
  - Reads the variables of the role probe and the scenarios, and pins RocksDB. It reaches no host.
  - The first host begins the run for all hosts of the play. The others join it, also from a later batch of C(serial).
author: The rockslab authors
"""

EXAMPLES = """
- name: Read the scenarios and pin RocksDB
  rockslab.lab.begin:
  register: _rockslab_begun
"""

RETURN = """
draft:
  description: >-
    A folder among Ansible's temporary files that holds the run. All hosts share it, and it may hold secrets.
  type: str
  returned: success
scenarios:
  description: The names of the scenarios.
  type: list
  returned: success
is_resumed:
  description: Whether a stored run goes on.
  type: bool
  returned: success
is_detached:
  description: Whether the playbook ends once the run has started.
  type: bool
  returned: success
hosts_move_together:
  description: Whether the play's strategy allows C(run_once).
  type: bool
  returned: success
"""
