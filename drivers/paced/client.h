#pragma once

#include <optional>

#include "database.h"
#include "gate.h"
#include "key_set.h"
#include "tally.h"

namespace paced {

// One thread's requests. It lasts through all workloads of a run, so that it never repeats their sequence.
class alignas(64) Client {
 public:
  Client(const Settings& settings, Database& database, KeySet& keys, uint64_t thread);

  // Returns how many of the scheduled requests it never sent.
  uint64_t Run(const Schedule& schedule, Gate& gate, Tally& tally);

 private:
  // Only calls to RocksDB lie between these two moments. Values are made before, and verified afterwards.
  struct Timing {
    Nanos sent;
    Nanos answered;
  };

  size_t NextPartOfMix();
  Nanos WaitUntil(Nanos due) const;
  Key ExistingKey() { return keys_.At(chooser_.Draw(random_, keys_.count())); }

  Timing Send(const Operation& operation, Tally& tally);
  Timing Read(Tally& tally);
  Timing Write(const Key& key, int gets, uint64_t value_seed, Tally& tally);
  Timing Scan(Tally& tally);

  void CheckGet(const Key& key, const rocksdb::Status& status, const rocksdb::Slice& value, Tally& tally) const;
  void CheckValue(const Key& key, std::string_view value, Tally& tally) const;

  const Settings& settings_;
  Database& database_;
  KeySet& keys_;
  Random random_;
  KeyChooser chooser_;
  double writes_owed_;
  bool refused_ = false;  // after one failed write, RocksDB takes no more
  std::string value_;
  std::string read_buffers_[kMostGets];
  Rows rows_;
  rocksdb::WriteOptions write_options_;
};

}  // namespace paced
