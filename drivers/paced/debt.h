// How far flushes and compactions are behind the writes.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <mutex>

namespace paced {

// From here on, compaction is behind. With the default triggers, this is 10 files of 20.
constexpr double kHighPressure = 0.35;

// What happened between two looks.
struct Debt {
  uint64_t bytes = 0;         // waiting for compaction at the end, by RocksDB's estimate
  uint64_t level0_files = 0;  // at the most
  double pressure = 0;        // at the most: 0 where a compaction is just due, and 1 at a stall
  uint64_t stalls = 0;
  uint64_t flushes = 0;
};

// The stall triggers count as RocksDB's defaults at the most, so that raising them gains nothing.
class DebtWatch : public rocksdb::EventListener {
 public:
  explicit DebtWatch(const rocksdb::Options& options);

  // Since the last call.
  Debt Take();

  // Flushes or compactions have all the work that they can do, and a steady writer still has room for its peaks.
  bool high() const { return high_.load(std::memory_order_relaxed); }
  // Since the last Take, RocksDB has stalled or compaction has fallen behind.
  bool fell_behind() const { return fell_behind_.load(std::memory_order_relaxed); }
  double flush_bytes() const { return flush_bytes_; }
  // The debt comes and goes in steps of this size.
  uint64_t cycle_bytes() const { return cycle_bytes_; }

  void OnMemTableSealed(const rocksdb::MemTableInfo&) override;
  void OnFlushCompleted(rocksdb::DB* db, const rocksdb::FlushJobInfo&) override { Look(*db, 1); }
  void OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo&) override { Look(*db, 0); }
  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) override;

 private:
  void Look(rocksdb::DB& db, uint64_t flushes);
  double Pressure() const;
  bool CompactionIsBehind() const;
  bool IsHigh() const;

  double level0_trigger_;
  double stall_files_;
  double stall_bytes_;
  uint64_t memtables_in_a_flush_;
  double flush_bytes_;
  uint64_t cycle_bytes_;

  std::mutex mutex_;
  uint64_t level0_files_ = 0;
  uint64_t level0_mib_ = 0;
  uint64_t full_memtables_ = 0;
  Debt debt_;
  std::atomic<bool> high_{false};
  std::atomic<bool> fell_behind_{false};
};

// The files in level 0 at which a drain compacts. As in rockslab/engines/rocksdb/drain.py, a very high trigger only
// switches compaction off.
int PayingTrigger(const rocksdb::Options& options);

}  // namespace paced
