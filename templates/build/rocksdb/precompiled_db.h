// Read once, for the files that include RocksDB's internals.
#include "db/db_impl/db_impl.h"
