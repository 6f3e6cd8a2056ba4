extends: _ycsb
title: YCSB B, mostly reads
flags:
  mix: 95% read + 5% update
