---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Install a JDK and Maven where the host lacks them
    description:
      - After the role probe, it does so only if a scenario needs them. The role build includes it.
    options: {}
