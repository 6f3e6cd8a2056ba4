---
argument_specs:
  main:
    short_description: Install packages, and build the programs that are not cached
