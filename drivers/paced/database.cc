#include "database.h"

#include <fcntl.h>
#include <rocksdb/table_properties.h>
#include <rocksdb/trace_reader_writer.h>
#include <rocksdb/version.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "clock.h"
#include "failure.h"

// RocksDB uses io_uring only in a program that says so.
extern "C" bool RocksDbIOUringEnable() { return true; }

namespace paced {

std::string RocksDbVersion() {
  return std::to_string(ROCKSDB_MAJOR) + "." + std::to_string(ROCKSDB_MINOR) + "." + std::to_string(ROCKSDB_PATCH);
}

Database::Database(const std::string& path, rocksdb::Options options)
    : path_(path), debt_(std::make_shared<DebtWatch>(options)) {
  options.listeners.push_back(debt_);
#if ROCKSDB_MAJOR >= 11
  Require(rocksdb::DB::Open(options, path, &db_), "opening the database");
#else
  rocksdb::DB* db = nullptr;
  Require(rocksdb::DB::Open(options, path, &db), "opening the database");
  db_.reset(db);
#endif
  family_ = db_->DefaultColumnFamily();
}

Database::~Database() { Require(db_->Close(), "closing the database"); }

void Database::MultiGet(const std::vector<rocksdb::Slice>& keys, std::vector<rocksdb::PinnableSlice>& values,
                        std::vector<rocksdb::Status>& statuses) {
#if ROCKSDB_MAJOR > 6 || ROCKSDB_MINOR >= 2
  db_->MultiGet(read_options_, family_, keys.size(), keys.data(), values.data(), statuses.data());
#else
  std::vector<std::string> copies;
  statuses = db_->MultiGet(read_options_, keys, &copies);
  for (size_t at = 0; at < keys.size(); ++at) values[at].PinSelf(copies[at]);
#endif
}

rocksdb::Status Database::Scan(std::string_view start, uint64_t length, Rows& rows) {
  rocksdb::ReadOptions options;
  options.total_order_seek = true;  // with a prefix extractor, rows after the first prefix would be undefined
  const std::unique_ptr<rocksdb::Iterator> iterator(db_->NewIterator(options, family_));
  rows.Clear();
  for (iterator->Seek({start.data(), start.size()}); iterator->Valid() && rows.size() < length; iterator->Next()) {
    const rocksdb::Slice key = iterator->key(), value = iterator->value();
    rows.Add({key.data(), key.size()}, {value.data(), value.size()});
  }
  return iterator->status();
}

void Database::StartTrace(const std::string& path) {
  std::unique_ptr<rocksdb::TraceWriter> writer;
  Require(rocksdb::NewFileTraceWriter(db_->GetEnv(), rocksdb::EnvOptions(), path, &writer), "creating the trace");
  Require(db_->StartTrace(rocksdb::TraceOptions(), std::move(writer)), "starting the trace");
}

void Database::EndTrace() { Require(db_->EndTrace(), "ending the trace"); }

void Database::Flush() { Require(db_->Flush(rocksdb::FlushOptions()), "flushing"); }

void Database::Compact() {
  Require(db_->CompactRange(rocksdb::CompactRangeOptions(), nullptr, nullptr), "compacting");
  WaitForCompactions();
}

void Database::DropCachedFiles() {
  std::vector<rocksdb::LiveFileMetaData> files;
  db_->GetLiveFilesMetaData(&files);
  for (const auto& file : files) {
    const int descriptor = open((file.db_path + "/" + file.name).c_str(), O_RDONLY);
    if (descriptor < 0) continue;  // a compaction has replaced it
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
  }
}

Nanos Database::Drain() {
  const rocksdb::Options options = db_->GetOptions();
  const int trigger = options.level0_file_num_compaction_trigger;
  const int paying_trigger = PayingTrigger(options);
  const bool puts_off = options.disable_auto_compactions || trigger != paying_trigger;

  const Nanos start = Now();
  if (puts_off) SetCompacting(false, paying_trigger);
  Flush();
  const Nanos end = WaitForCompactions();
  if (puts_off) SetCompacting(options.disable_auto_compactions, trigger);
  return end - start;
}

void Database::SetCompacting(bool off, int level0_trigger) {
  Require(db_->SetOptions({{"disable_auto_compactions", off ? "true" : "false"},
                           {"level0_file_num_compaction_trigger", std::to_string(level0_trigger)}}),
          "changing the options");
}

void Database::WaitWhileDebtIsHigh() const {
  WaitForCompactions([&] {
    const bool stalled = Property("rocksdb.is-write-stopped") + Property("rocksdb.actual-delayed-write-rate") > 0;
    return !stalled && !debt_->high();
  });
}

// One compaction schedules the next, so a single idle moment proves nothing.
Nanos Database::WaitForCompactions(const std::function<bool()>& is_enough) const {
  Nanos busy_until = Now();
  while (Now() - busy_until < 60 * kMillisecond && !is_enough()) {
    SleepUntil(Now() + 5 * kMillisecond);
    if (Property("rocksdb.num-running-compactions") + Property("rocksdb.num-running-flushes") > 0) busy_until = Now();
    RequireNoBackgroundError();
  }
  return busy_until;
}

uint64_t Database::FilterBytes() const {
  rocksdb::TablePropertiesCollection files;
  Require(db_->GetPropertiesOfAllTables(&files), "reading the files' properties");
  uint64_t bytes = 0;
  for (const auto& [name, properties] : files) bytes += properties->filter_size;
  return bytes;
}

void Database::Require(const rocksdb::Status& status, const std::string& doing) const {
  if (!status.ok()) FailWithFreeSpace(doing + " failed: " + status.ToString());
}

void Database::RequireNoBackgroundError() const {
  if (Property("rocksdb.background-errors") > 0) {
    FailWithFreeSpace("a flush or compaction failed; " + path_ + "/LOG has the cause");
  }
}

uint64_t Database::Property(const char* name) const {
  uint64_t value = 0;
  return db_->GetIntProperty(name, &value) ? value : 0;
}

// RocksDB deletes the file that did not fit, so a disk that was full may have some room again by now.
void Database::FailWithFreeSpace(const std::string& message) const {
  struct statvfs disk;
  if (statvfs(path_.c_str(), &disk) != 0) Fail(message);
  Fail(message + " (its filesystem has " + std::to_string(disk.f_bavail * disk.f_frsize / 1'000'000) + " MB free)");
}

}  // namespace paced
