// A paced, verified read/write load on RocksDB: open, bulk load, close, open, compact, workload.
// Results go to stdout as JSON, one record a line; docs/paced-driver.md describes them.
#include <unistd.h>

#include "curve.h"
#include "failure.h"
#include "load.h"
#include "options.h"
#include "workload.h"

namespace paced {
namespace {

void PrintStart(const Settings& settings) {
  Record("start")
      .Text("driver", "paced")
      .Count("format_version", 1)
      .Text("rocksdb", RocksDbVersion())
      .Count("threads", settings.threads)
      .Count("keys", settings.keys)
      .Count("key_bytes", Key::kBytes)
      .Count("value_bytes", settings.value_bytes)
      .Number("write_share", settings.write_share)
      .Number("duration_s", Seconds(settings.duration))
      .Count("seed", settings.seed)
      .Text("distribution", settings.zipfian ? "zipfian" : "uniform")
      .Flag("verify", settings.verify)
      .Count("spin_ns", settings.spin)
      .Count("p99_limit_ns", settings.p99_limit)
      .Print();
}

void RunFlow(const Settings& settings) {
  const rocksdb::Options options = ChosenOptions(settings);
  if (!settings.load && access((settings.db + "/CURRENT").c_str(), F_OK) != 0) {
    Refuse(settings.db + " holds no database. Leave out --load=false to create one");
  }
  PrintStart(settings);
  if (settings.load) BulkLoad(settings, options);

  Database database(settings.db, options);
  if (settings.load) CompactAfterLoad(database);
  if (!settings.workload) return;

  Workload workload(settings, database);
  workload.Run(settings.target_ops_per_sec);
  if (settings.p99_limit > 0) SweepLoadCurve(workload, settings.p99_limit);
}

}  // namespace
}  // namespace paced

int main(int argc, char** argv) {
  paced::RunFlow(paced::ParseSettings(argc, argv));
  paced::Record("end").Print();
}
