// Everything before the workload.
#pragma once

#include "database.h"
#include "settings.h"

namespace paced {

// Open, bulk load, close. Refuses a directory that holds anything.
void BulkLoad(const Settings& settings, rocksdb::Options options);

void CompactAfterLoad(Database& database);

}  // namespace paced
