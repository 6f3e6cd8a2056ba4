#include "load.h"

#include <dirent.h>

#include <cinttypes>

#include "counter.h"
#include "crew.h"
#include "failure.h"
#include "value.h"

namespace paced {
namespace {

struct alignas(64) Loaded : Counter {};

// Opening a database changes its directory even when the opening fails, so this cannot be left to error_if_exists.
void RequireEmpty(const std::string& path) {
  DIR* const directory = opendir(path.c_str());
  if (directory == nullptr) return;
  while (const dirent* entry = readdir(directory)) {
    const std::string name = entry->d_name;
    if (name == "." || name == ".." || name == "lost+found") continue;
    Refuse(path + " is not empty. Give the load a new directory, or pass --load=false to use the database in it");
  }
  closedir(directory);
}

}  // namespace

void BulkLoad(const Settings& settings, rocksdb::Options options) {
  RequireEmpty(settings.db);
  const Nanos start = Now();
  options.PrepareForBulkLoad();
  options.create_if_missing = true;
  rocksdb::WriteOptions without_wal;
  without_wal.disableWAL = true;
  Database database(settings.db, options);

  std::vector<Loaded> loaded(settings.threads);
  std::once_flag first_failure;
  const auto load = [&](uint64_t thread) {
    std::string value;
    for (uint64_t index = 0; index < settings.KeysOf(thread); ++index) {
      const KeyFormat& format = settings.key_format;
      const Key key = format.At(thread, format.is_shared() ? index * settings.threads + thread : index);
      value.resize(settings.ValueBytes(key));
      FillValue(key, settings.seed, settings.compression_ratio, value);
      const auto status = database.Put(without_wal, key.text(), value);
      if (!status.ok()) std::call_once(first_failure, [&] { database.Require(status, "loading"); });
      loaded[thread].Increment();
    }
  };
  const auto report = [&] {
    uint64_t keys = 0;
    for (const auto& counter : loaded) keys += counter.count();
    Record("loading").Number("elapsed_s", Seconds(Now() - start)).Count("keys", keys).Print();
    std::fprintf(stderr, "loaded %" PRIu64 " of %" PRIu64 " keys\n", keys, settings.keys);
    database.RequireNoBackgroundError();
  };
  RunCrew(settings.threads, start, load, report);
  database.Flush();
  Record("loaded").Number("elapsed_s", Seconds(Now() - start)).Count("file_bytes", database.FileBytes()).Print();
}

void CompactAfterLoad(Database& database) {
  const Nanos start = Now();
  std::fputs("compacting\n", stderr);
  database.Compact();
  Record("compacted").Number("elapsed_s", Seconds(Now() - start)).Count("file_bytes", database.FileBytes()).Print();
}

}  // namespace paced
