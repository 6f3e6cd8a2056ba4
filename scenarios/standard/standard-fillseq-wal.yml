extends: _standard
title: A load in key order, with the WAL
steps:
  load:
    timed: true
    flags: {disable_wal: 0}
  run:
