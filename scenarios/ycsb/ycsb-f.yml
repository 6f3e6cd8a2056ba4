extends: _ycsb
title: YCSB F, read-modify-write
flags:
  mix: 50% read + 50% rmw
