#pragma once

#include "shares.h"

namespace paced {

enum class Target { kExistingKey, kNewKey, kRange };

// One kind of request.
struct Operation {
  const char* name;
  Target target;
  int gets;
  bool puts;
};

constexpr int kMostGets = 2;
constexpr Operation kRead{"read", Target::kExistingKey, 1, false};
// The name of an insert under --write_percent.
constexpr Operation kWrite{"write", Target::kNewKey, 0, true};

// What --mix may name. YCSB's RocksDB binding reads a record to update one of its fields, and YCSB's
// read-modify-write is a read followed by such an update.
constexpr Operation kOperations[] = {
    kRead,
    {"update", Target::kExistingKey, 1, true},
    {"insert", Target::kNewKey, 0, true},
    {"scan", Target::kRange, 0, false},
    {"rmw", Target::kExistingKey, 2, true},
    {"overwrite", Target::kExistingKey, 0, true},
};

using Mix = Shares<Operation>;

}  // namespace paced
