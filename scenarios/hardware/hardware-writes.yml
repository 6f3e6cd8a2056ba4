extends: _hardware
title: The highest rate of writes that can be held for ever
steps:
  workload:
    flags: {mix: overwrite, rate: sustained}
