DOCUMENTATION = """
module: plan_provisioning
short_description: Decide how to make the volumes that the inventory names
description:
  - Looks at every drive and path, and prints the changes. It fails if a drive is occupied. It changes nothing.
author: The rockslab authors
"""

EXAMPLES = """
- name: Check every drive and path
  rockslab.lab.plan_provisioning:
  register: _rockslab_storage_plan
  become: true
"""

RETURN = """
order:
  description: The steps, for M(rockslab.lab.provision).
  type: dict
  returned: success
fstab:
  description: The lines of fstab to add, each with C(source), C(path), C(filesystem) and C(options).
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
work:
  description: Whether a volume must be made or mounted.
  type: bool
  returned: success
needs:
  description: The programs that the host lacks, for the role packages.
  type: dict
  returned: success
"""
