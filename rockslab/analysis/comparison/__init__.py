"""Comparing hosts, kinds of host, builds and runs. docs/method.md gives the method."""
