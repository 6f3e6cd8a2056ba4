DOCUMENTATION = """
module: tear_down
short_description: Unmount and erase volumes
description:
  - Undoes the volumes of the order, and removes them from the host's journal.
options:
  order:
    description: What M(rockslab.lab.plan_teardown) has returned under this name.
    type: dict
    required: true
author: The rockslab authors
"""

EXAMPLES = """
- name: Unmount and erase the volumes
  rockslab.lab.tear_down:
    order: "{{ _rockslab_storage_plan.order }}"
  become: true
"""

RETURN = """# It returns only the values that every module does."""
