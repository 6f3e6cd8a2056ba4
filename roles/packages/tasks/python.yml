---
# Without Python there are no facts, so the host's package manager tells its family.
- name: Reach the host and find its Python
  rockslab.lab.find_python:
    families: "{{ query('file', *query('fileglob', role_path ~ '/vars/*.yml')) | map('from_yaml') | list }}"
  become: false
  throttle: 10
  timeout: 300
