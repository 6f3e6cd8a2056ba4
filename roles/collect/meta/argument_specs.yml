---
argument_specs:
  main:
    short_description: Fetch raw files, and fail a host whose measurements are invalid
    options:
      run: {type: raw, description: "The run to collect or stop; all of them by default"}
      collect_stop: {type: raw, description: "Stop the work first"}
