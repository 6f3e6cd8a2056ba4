---
argument_specs:
  main:
    short_description: Reach a host, find the lab's folders and check for root
    options:
      cache_dir: {type: raw, description: "Where a host keeps its builds"}
      state_dir: {type: raw, description: "Where a host keeps runs until they are collected"}
      price: {type: raw, description: "What the host costs, for throughput per unit of price"}
      lock_name: {type: raw, description: "The name of the host's lock"}
