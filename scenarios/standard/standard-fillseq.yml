extends: _standard
title: A load in key order, without the WAL
steps:
  load: {timed: true}
  run:
