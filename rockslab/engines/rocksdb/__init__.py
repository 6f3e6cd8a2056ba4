"""What the engines share that run RocksDB, or its ancestor LevelDB: the LOG, the OPTIONS file and the LSM tree."""
