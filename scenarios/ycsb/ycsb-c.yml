extends: _ycsb
title: YCSB C, reads only
flags:
  mix: 100% read
