---
# The collection is installed with the Python package, which its actions need. Its other folders are links to the top.
namespace: rockslab
name: lab
version: 0.2.0
description: A reproducible benchmarking lab for RocksDB
readme: README.md
authors: [The rockslab authors]
license: [MIT]
dependencies:
  ansible.posix: "*"
