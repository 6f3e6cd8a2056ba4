DOCUMENTATION = """
module: plan_teardown
short_description: Decide how to undo the volumes of a host's journal
description:
  - Prints the changes. It fails if a volume holds files that the lab did not make, unless C(wipe) names it.
author: The rockslab authors
"""

EXAMPLES = """
- name: Check every volume
  rockslab.lab.plan_teardown:
  register: _rockslab_storage_plan
  become: true
"""

RETURN = """
order:
  description: The steps, for M(rockslab.lab.tear_down).
  type: dict
  returned: success
fstab:
  description: The lines of fstab to remove, each with C(source), C(path), C(filesystem) and C(options).
  type: list
  returned: success
fstab_path:
  description: The host's fstab.
  type: str
  returned: success
reload_systemd:
  description: Whether systemd must read fstab again.
  type: bool
  returned: success
"""
