---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Fetch raw files, and fail a host whose measurements are invalid
    description:
      - The role login or bench must come first. It puts the host's measurements in rockslab_result.
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    options:
      rockslab_run:
        type: list
        elements: str
        aliases:
          - run
        description:
          - The runs that the playbooks C(collect) and C(stop) act on.
          - 'Default: all.'
      rockslab_collect_stop:
        type: bool
        aliases:
          - collect_stop
        description:
          - Stop the work before collecting it, as the playbook C(stop) does.
          - 'Default: C(no).'
