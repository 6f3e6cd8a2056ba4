#pragma once

#include <rocksdb/write_batch.h>

#include <optional>
#include <vector>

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

  struct Chosen {
    uint64_t index;
    Key key;
  };

  size_t NextPartOfMix();
  Nanos WaitUntil(Nanos due) const;
  Chosen KeyAt(uint64_t index) const { return {index, keys_.At(index)}; }
  Chosen ExistingKey() {
    const uint64_t oldest = keys_.oldest();  // It is read first, so that it is below the count.
    return KeyAt(chooser_.Draw(random_, oldest, keys_.count()));
  }
  // Returns the bytes of the value.
  uint64_t AddToBatch(Target target);

  Timing Send(const Operation& operation, Tally& tally);
  Timing Read(Tally& tally);
  Timing ReadAbsent(Tally& tally);
  Timing ReadSeveral(Tally& tally);
  Timing Write(const Operation& operation, Tally& tally);
  Timing Scan(Tally& tally);

  void CheckGet(const Chosen& chosen, const rocksdb::Status& status, const rocksdb::Slice& value, Tally& tally) const;
  void CheckValue(const Key& key, std::string_view value, Tally& tally) const;

  const Settings& settings_;
  Database& database_;
  KeySet& keys_;
  Random random_;
  KeyChooser chooser_;
  double writes_owed_;
  double syncs_owed_ = 0;
  bool refused_ = false;  // after one failed write, RocksDB takes no more
  std::string value_;
  std::string read_buffers_[kMostGets];
  Rows rows_;
  std::vector<Chosen> chosen_;  // the keys of the request
  rocksdb::WriteBatch batch_;
  rocksdb::WriteOptions write_options_;
};

}  // namespace paced
