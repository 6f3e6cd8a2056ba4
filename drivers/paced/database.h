// RocksDB, as far as the driver needs it. Differences between releases end here and in options.cc.
#pragma once

#include <rocksdb/db.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "clock.h"
#include "debt.h"
#include "rows.h"

namespace paced {

std::string RocksDbVersion();

class Database {
 public:
  Database(const std::string& path, rocksdb::Options options);
  ~Database();

  rocksdb::Status Get(std::string_view key, rocksdb::PinnableSlice* value) {
    return db_->Get(read_options_, family_, {key.data(), key.size()}, value);
  }
  rocksdb::Status Put(const rocksdb::WriteOptions& options, std::string_view key, std::string_view value) {
    return db_->Put(options, family_, {key.data(), key.size()}, {value.data(), value.size()});
  }
  rocksdb::Status Write(const rocksdb::WriteOptions& options, rocksdb::WriteBatch& batch) {
    return db_->Write(options, &batch);
  }
  void MultiGet(const std::vector<rocksdb::Slice>& keys, std::vector<rocksdb::PinnableSlice>& values,
                std::vector<rocksdb::Status>& statuses);
  // Copies up to `length` rows, from the first key that is not before `start`.
  rocksdb::Status Scan(std::string_view start, uint64_t length, Rows& rows);

  // Makes RocksDB record every later request in a file.
  void StartTrace(const std::string& path);
  void EndTrace();

  void Flush();
  // Compacts everything, and returns when the compactions that follow from it are over too.
  void Compact();
  // Flushes, and waits for the compactions that the writes have left, also for those that the options put off.
  // Returns the time that they took.
  Nanos Drain();
  // It gives up if no flush or compaction is at work on the debt.
  void WaitWhileDebtIsHigh() const;
  DebtWatch& debt() { return *debt_; }
  // The files that were written last hold the whole key range of some threads, which would never read the drive.
  void DropCachedFiles();
  uint64_t Writes() const { return db_->GetLatestSequenceNumber(); }

  uint64_t FileBytes() const { return Property("rocksdb.total-sst-files-size"); }
  uint64_t CacheBytes() const { return Property("rocksdb.block-cache-capacity"); }
  uint64_t FilterBytes() const;

  // Ends the program, naming what it was `doing`, unless the status is good.
  void Require(const rocksdb::Status& status, const std::string& doing) const;
  // A failed flush or compaction shows in no request's status when the WAL is off or nothing is being written.
  void RequireNoBackgroundError() const;

 private:
  // Returns the time at which the last job was seen to have ended.
  Nanos WaitForCompactions(const std::function<bool()>& is_enough = [] { return false; }) const;
  void SetCompacting(bool off, int level0_trigger);
  uint64_t Property(const char* name) const;
  [[noreturn]] void FailWithFreeSpace(const std::string& message) const;

  std::string path_;
  std::shared_ptr<DebtWatch> debt_;
  std::unique_ptr<rocksdb::DB> db_;
  rocksdb::ColumnFamilyHandle* family_;
  rocksdb::ReadOptions read_options_;
};

}  // namespace paced
