# The default inventory: this machine. For real hosts, copy a file from examples/ and pass it with -i.
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
