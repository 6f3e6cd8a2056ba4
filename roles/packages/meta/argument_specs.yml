---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Install what a host lacks
    description:
      - The roles build, java and storage include it.
      - Package names are in its vars, one file for each family of distributions.
    options: {}
