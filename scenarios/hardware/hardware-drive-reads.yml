extends: _hardware
title: Reads of which nine in ten go to the drive
steps:
  workload:
    flags: {mix: read}
