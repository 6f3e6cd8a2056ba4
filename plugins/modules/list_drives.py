DOCUMENTATION = """
module: list_drives
short_description: Print a host's drives
description:
  - Also prints inventory lines for the drives that are free. It changes nothing.
author: The rockslab authors
"""

EXAMPLES = """
- name: List the drives
  rockslab.lab.list_drives:
  become: true
"""

RETURN = """# It returns only the values that every module does."""
