"""From what a user types in `rocksdb` to a pinned commit, its source, and the recipe that builds it."""
