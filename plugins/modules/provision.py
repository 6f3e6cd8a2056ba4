DOCUMENTATION = """
module: provision
short_description: Make and mount volumes
description:
  - Erases the drives of the order, and records the volumes in the host's journal.
options:
  order:
    description: What M(rockslab.lab.plan_provisioning) has returned under this name.
    type: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Make and mount the volumes
  rockslab.lab.provision:
    order: "{{ _rockslab_storage_plan.order }}"
  become: true
"""

RETURN = """# It returns only the values that every module does."""
