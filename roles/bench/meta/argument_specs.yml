---
argument_specs:
  main:
    short_description: Start the runner and show its progress
    options:
      detach: {type: raw, description: "Start the run and leave"}
      hang_limit: {type: raw, description: "How long a step may do nothing before it is killed"}
      reconnect_limit: {type: raw, description: "How long to keep trying a host whose connection dropped"}
