#pragma once

#include "shares.h"

namespace paced {

enum class Target { kExistingKey, kSeveralKeys, kAbsentKey, kNewKey, kOldestKey, kRange };

// One kind of request.
struct Operation {
  const char* name;
  Target target;
  int gets;
  bool writes;  // a Put, or for the oldest key a Delete

  // A write that depends on a read has one key.
  constexpr bool is_batched() const { return writes && gets == 0; }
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
    {"delete", Target::kOldestKey, 0, true},
    {"multiget", Target::kSeveralKeys, 0, false},
    {"absent", Target::kAbsentKey, 1, false},
};

using Mix = Shares<Operation>;

}  // namespace paced
