---
argument_specs:
  main:
    short_description: Fetch raw files, and fail a host whose measurements are invalid
    description:
      - The role login or bench must come first. It puts the host's measurements in rockslab_result.
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    options:
      rockslab_run: {aliases: [run], type: raw, description: "The run to collect or stop; all of them by default"}
      rockslab_collect_stop: {aliases: [collect_stop], type: raw, default: false, description: "Stop the work first"}
