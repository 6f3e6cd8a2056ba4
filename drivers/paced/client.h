#pragma once

#include <optional>

#include "database.h"
#include "key.h"
#include "random.h"
#include "schedule.h"
#include "settings.h"
#include "tally.h"
#include "zipfian.h"

namespace paced {

// One thread's requests. It lasts through all workloads of a run, so that a write never repeats a key.
class alignas(64) Client {
 public:
  Client(const Settings& settings, Database& database, uint64_t thread);

  // Returns how many of the scheduled requests it never sent.
  uint64_t Run(const Schedule& schedule, Tally& tally);

 private:
  bool NextIsWrite();
  Nanos WaitUntil(Nanos due) const;
  // These two return the moment of the answer. A request that has no due time is due when it is sent.
  Nanos Read(std::optional<Nanos> due, Tally& tally);
  Nanos Write(std::optional<Nanos> due, Tally& tally);

  const Settings& settings_;
  Database& database_;
  uint64_t thread_;
  uint64_t keys_;
  Random random_;
  Zipfian zipfian_;
  double writes_owed_;
  bool refused_ = false;  // after one failed write, RocksDB takes no more
  std::string value_;
  std::string read_buffer_;
  rocksdb::WriteOptions write_options_;
};

}  // namespace paced
