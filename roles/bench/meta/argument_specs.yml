---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Start the runner and show its progress
    description:
      - The roles probe and build must come first. It puts the run's folder in rockslab_result.
    options: {}
