"""The search for better RocksDB options."""
