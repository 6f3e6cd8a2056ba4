extends: _ycsb
title: YCSB E, short scans
flags:
  mix: 95% scan + 5% insert
  scan_length: 1-100
