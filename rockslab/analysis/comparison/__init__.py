"""Comparing hosts, kinds of host, builds and runs. docs/compare.md gives the method."""
