"""Stored runs, and the measurements that are derived from their raw files."""
