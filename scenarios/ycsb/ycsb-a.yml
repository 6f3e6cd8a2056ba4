extends: _ycsb
title: YCSB A, half reads and half updates
flags:
  mix: 50% read + 50% update
