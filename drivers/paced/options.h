#pragma once

#include <rocksdb/options.h>

#include "settings.h"

namespace paced {

// RocksDB's defaults, then the OPTIONS file, then the options string. Refuses what RocksDB does not understand.
rocksdb::Options ChosenOptions(const Settings& settings);

}  // namespace paced
