"""What a RocksDB LOG of any length tells about its database, read as a stream. For releases from 5.18 on."""
