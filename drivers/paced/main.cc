// A paced, verified mix of requests on RocksDB: open, bulk load, close, open, compact, workload, drain.
// Results go to stdout as JSON, one record a line; README.md beside this file describes them.
#include <unistd.h>

#include "failure.h"
#include "load.h"
#include "options.h"
#include "search.h"
#include "usage.h"

namespace paced {
namespace {

void PrintStart(const Settings& settings, const Instances& instances) {
  Record("start")
      .Text("driver", "paced")
      .Count("format_version", 1)
      .Text("rocksdb", RocksDbVersion())
      .Count("threads", settings.threads)
      .Count("keys", settings.keys)
      .Count("key_bytes", settings.key_format.most_bytes())
      .Text("key_format", settings.key_format.name())
      .Count("value_bytes", std::llround(settings.value_size.Mean()))
      .Text("value_size", settings.value_size.text())
      .Text("mix", settings.mix_text)
      .Text("scan_length", settings.scan_length.text())
      .Count("batch_size", settings.batch_size)
      .Count("multiget_keys", settings.multiget_keys)
      .Number("write_share", settings.write_share)
      .Number("duration_s", Seconds(settings.duration))
      .Count("seed", settings.seed)
      .Text("distribution", kDistributionNames[static_cast<int>(settings.distribution)])
      .Flag("verify", settings.verify)
      .Flag("options_file", !settings.options_file.empty())
      .Flag("traced", !settings.trace_file.empty())
      .Count("spin_ns", settings.spin)
      .Count("p99_limit_ns", settings.p99_limit)
      .Flag("sustained", settings.sustained)
      .Flag("has_workload", settings.workload)
      .Count("instances", instances.count())
      .Print();
}

void RunAskedRate(const Settings& settings, Database& database, Workload& workload, Instances& instances) {
  if (!settings.trace_file.empty()) database.StartTrace(settings.trace_file);
  const uint64_t earlier_writes = database.Writes();
  Task task{Purpose::kAsked, settings.target_ops_per_sec, Seconds(settings.duration)};
  task.most_requests = settings.requests;
  workload.Run(task);
  if (!settings.trace_file.empty()) database.EndTrace();
  const bool wrote = instances.Highest(database.Writes() > earlier_writes) > 0;
  if (!settings.drain || !wrote) return;

  const Usage before = Usage::Sample(settings.db);
  Record record("drained");
  record.Number("elapsed_s", Seconds(database.Drain()));
  instances.Meet();  // The device counts the drains of all instances.
  Usage::Sample(settings.db).WriteChangeSince(before, record);
  record.Print();
}

void RunFlow(const Settings& settings) {
  const rocksdb::Options options = ChosenOptions(settings);
  if (!settings.load && access((settings.db + "/CURRENT").c_str(), F_OK) != 0) {
    Refuse(settings.db + " holds no database. Leave out --load=false to create one");
  }
  if (access(settings.trace_file.c_str(), F_OK) == 0) {
    Refuse(settings.trace_file + " exists. Give a new --trace_file");
  }
  Instances instances;
  PrintStart(settings, instances);
  if (settings.load) BulkLoad(settings, options);

  Database database(settings.db, options);
  if (settings.load) CompactAfterLoad(database);
  if (!settings.workload) return;

  if (settings.cold_start) database.DropCachedFiles();
  Workload workload(settings, database, instances);
  if (!settings.sustained) RunAskedRate(settings, database, workload, instances);
  if (settings.sustained || settings.p99_limit > 0) FindSustainedRate(settings, workload);
}

}  // namespace
}  // namespace paced

int main(int argc, char** argv) {
  paced::RunFlow(paced::ParseSettings(argc, argv));
  paced::Record("end").Print();
}
