#include "debt.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace paced {
namespace {

constexpr int kUsualTrigger = 4;
constexpr int kUsualStallFiles = 20;
constexpr double kUsualStallBytes = 64.0 * (1 << 30);

// A limit of 0 or less is off.
double AtMostUsual(double limit, double usual) { return limit > 0 ? std::min(limit, usual) : usual; }

}  // namespace

int PayingTrigger(const rocksdb::Options& options) {
  const int trigger = options.level0_file_num_compaction_trigger;
  return trigger > 0 && trigger <= kUsualStallFiles ? trigger : kUsualTrigger;
}

DebtWatch::DebtWatch(const rocksdb::Options& options) {
  level0_trigger_ = PayingTrigger(options);
  const double usual_files = kUsualStallFiles * std::max(1.0, level0_trigger_ / kUsualTrigger);
  stall_files_ = std::max(AtMostUsual(options.level0_slowdown_writes_trigger, usual_files), level0_trigger_ + 1);
  stall_bytes_ = AtMostUsual(static_cast<double>(options.soft_pending_compaction_bytes_limit), kUsualStallBytes);
  memtables_in_a_flush_ = static_cast<uint64_t>(std::max(1, options.min_write_buffer_number_to_merge));
  flush_bytes_ = static_cast<double>(memtables_in_a_flush_ * options.write_buffer_size);
  cycle_bytes_ = static_cast<uint64_t>(level0_trigger_ * flush_bytes_) + options.max_bytes_for_level_base;
}

Debt DebtWatch::Take() {
  const std::lock_guard lock(mutex_);
  const Debt taken = debt_;
  debt_ = {taken.bytes, level0_files_, 0, 0, 0};
  fell_behind_ = false;
  return taken;
}

double DebtWatch::Pressure() const {
  const double of_files = (static_cast<double>(level0_files_) - level0_trigger_) / (stall_files_ - level0_trigger_);
  return std::max(of_files, static_cast<double>(debt_.bytes) / stall_bytes_);
}

void DebtWatch::Look(rocksdb::DB& db, uint64_t flushes) {
  const std::lock_guard lock(mutex_);
  std::string levels;  // two lines of heading, and then the number, the files and the MiB of each level
  db.GetProperty("rocksdb.levelstats", &levels);
  std::sscanf(levels.c_str(), "%*[^\n] %*[^\n] 0 %" SCNu64 " %" SCNu64, &level0_files_, &level0_mib_);
  db.GetIntProperty("rocksdb.estimate-pending-compaction-bytes", &debt_.bytes);
  db.GetIntProperty("rocksdb.num-immutable-mem-table", &full_memtables_);
  debt_.level0_files = std::max(debt_.level0_files, level0_files_);
  debt_.flushes += flushes;
  debt_.pressure = std::max(debt_.pressure, Pressure());
  if (CompactionIsBehind()) fell_behind_ = true;
  high_ = IsHigh();
}

// Under pressure RocksDB merges the files of level 0 with each other, which hides them from its own count.
bool DebtWatch::CompactionIsBehind() const {
  const double unmerged_files = static_cast<double>(level0_mib_ << 20) / flush_bytes_;
  return Pressure() >= kHighPressure || unmerged_files >= stall_files_;
}

// Memtables that pile up are flushed as one larger file, which a steady writer would not get.
bool DebtWatch::IsHigh() const { return CompactionIsBehind() || full_memtables_ > memtables_in_a_flush_; }

void DebtWatch::OnMemTableSealed(const rocksdb::MemTableInfo&) {
  const std::lock_guard lock(mutex_);
  ++full_memtables_;
  high_ = IsHigh();
}

void DebtWatch::OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) {
  const std::lock_guard lock(mutex_);
  if (info.condition.prev != rocksdb::WriteStallCondition::kNormal) return;
  ++debt_.stalls;
  fell_behind_ = true;
}

}  // namespace paced
