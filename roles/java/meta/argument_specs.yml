---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Install a JDK and Maven where a scenario needs them and the host has none
    description:
      - The role probe must come first.
    options: {}
