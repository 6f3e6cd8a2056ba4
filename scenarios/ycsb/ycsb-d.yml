extends: _ycsb
title: YCSB D, reads of the latest inserts
flags:
  mix: 95% read + 5% insert
  distribution: latest
