DOCUMENTATION = """
module: connect
short_description: Open the connection to a host
description:
  - >-
    Runs a shell command that does nothing. If the host cannot be reached, the task has ssh's own reason. A module's
    task may lose that reason, because Ansible is still sending the module when ssh ends.
author: The rockslab authors
"""

EXAMPLES = """
- name: Connect
  rockslab.lab.connect:
  throttle: 10
"""

RETURN = """# It returns only the values that every module does."""
