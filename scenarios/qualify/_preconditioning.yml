# The disk baseline under `precondition`. The lab repeats the random writes until their rate is steady.
extends: _baseline
name: disk baseline

steps:
  randwrite:
    flags: {rw: randwrite, bs: 4KiB, iodepth: 32, numjobs: 4, runtime: 60}

sizes:
  quick:
    steps:
      randwrite: {runtime: 5}
