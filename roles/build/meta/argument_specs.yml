---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Install packages, and build the programs that are not cached
    description:
      - It works alone or after the role probe, and takes that role's variables.
      - It puts the folder of each build in rockslab_builds.
    options: {}
