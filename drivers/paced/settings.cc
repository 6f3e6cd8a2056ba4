#include "settings.h"

#include <gflags/gflags.h>
#include <sched.h>

#include <cmath>
#include <set>

#include "database.h"
#include "failure.h"
#include "key.h"
#include "value.h"

DEFINE_string(db, "", "The database's directory");
DEFINE_string(options, "", "RocksDB options, as 'name=value;name=value'; they win over --options_file");
DEFINE_string(options_file, "", "A RocksDB OPTIONS file, whose default column family is used");
DEFINE_bool(load, true, "Create the database: open, bulk load, close, open, compact");
DEFINE_bool(workload, true, "Run the workload");
DEFINE_bool(cold_start, false, "Before the workload, drop the database's files from the page cache");
DEFINE_bool(drain, true, "After a workload that wrote, flush and wait for compaction");
DEFINE_uint64(threads, 8, "Threads that send requests");
DEFINE_uint64(keys, 1'000'000, "Keys to load, of all threads together");
DEFINE_string(key_format, "per-thread", "per-thread gives each thread its own keys; all share ycsb, random or ordered");
DEFINE_uint64(key_size, 16, "Bytes in a random or an ordered key");
DEFINE_uint64(key_prefix, 0, "How many of those bytes are the same in all keys");
DEFINE_double(compression_ratio, 1, "The share of a value that is left after compression");
DEFINE_string(value_size, "4000", "Bytes in a value: a number, a range such as 100-4000, or 100:90+1000-4000:10");
DEFINE_string(rate, "0", "Requests a second of all threads; 0 is unpaced, and sustained finds the highest that lasts");
DEFINE_double(write_percent, 0, "The share of requests that insert a new key");
DEFINE_string(mix, "", "Percentages of operations, such as read:95+update:5");
DEFINE_uint64(multiget_keys, 16, "Keys in a multiget");
DEFINE_uint64(batch_size, 1, "Keys in an insert, an overwrite or a delete");
DEFINE_bool(wal, true, "The workload's writes go to the WAL");
DEFINE_double(sync_percent, 0, "The share of writes that sync the WAL");
DEFINE_uint64(requests, 0, "End the workload after so many requests, if that is before --duration");
DEFINE_string(scan_length, "1-100", "Rows in a scan, written like --value_size");
DEFINE_double(duration, 30, "Seconds of workload, and of each trial of a rate");
DEFINE_uint64(seed, 1, "Fixes the values and each thread's sequence of requests");
DEFINE_string(distribution, "uniform", "How requests choose keys: uniform, zipfian, scrambled or latest");
DEFINE_double(zipf_exponent, 0.99, "The skew of zipfian, scrambled and latest keys");
DEFINE_bool(verify, true, "Check the checksum of each value that is read");
DEFINE_double(spin_us, -1, "Busy-wait this long before a request is due; -1 is 100 if each thread has a CPU, else 0");
DEFINE_double(p99_limit_us, 0, "Find the highest lasting rate whose response-time p99 is within this");
DEFINE_string(trace_file, "", "A new file, in which RocksDB records the workload's requests");

namespace paced {
namespace {

template <typename Number>
Number InRange(const char* flag, Number value, double lowest, double highest) {
  const auto number = static_cast<double>(value);
  if (number >= lowest && number <= highest) return value;
  char message[160];
  std::snprintf(message, sizeof message, "--%s is %.15g, but must be from %.15g to %.15g", flag, number, lowest,
                highest);
  Refuse(message);
}

// A sleeping thread wakes late, which would count as response time. Spinning avoids that, but only helps while it
// takes the CPU from no other thread.
Nanos Spin(double spin_us, uint64_t threads) {
  if (spin_us >= 0) return std::llround(spin_us * kMicrosecond);
  cpu_set_t cpus;
  const bool spare_cpu = sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > static_cast<int>(threads);
  return spare_cpu ? 100 * kMicrosecond : 0;
}

void ParseFlags(int argc, char** argv) {
  gflags::SetUsageMessage(
      "a paced, verified mix of requests on RocksDB.\nUsage: paced --db=DIRECTORY [--flag=value]...");
  gflags::SetVersionString("with RocksDB " + RocksDbVersion());
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  if (argc > 1) Refuse(std::string("unexpected argument '") + argv[1] + "': write flags as --name=value");
  if (FLAGS_db.empty()) Refuse("--db must name the database's directory");
  if (!FLAGS_load && !FLAGS_workload) Refuse("--load and --workload are both off, which leaves nothing to do");
  if (!FLAGS_wal && FLAGS_sync_percent != 0) Refuse("--sync_percent needs the WAL: leave out --wal=false");
  if (FLAGS_rate == "sustained" && !FLAGS_trace_file.empty()) Refuse("--trace_file needs a number for --rate");
  if (!FLAGS_mix.empty() && FLAGS_write_percent != 0) Refuse("--mix and --write_percent disagree: give only one");
}

double ParseRate(const std::string& text) {
  char* end;
  const double rate = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') Refuse("--rate is '" + text + "', but must be a number or sustained");
  return rate == 0 ? 0 : InRange("rate", rate, 1, 1e9);
}

Distribution DistributionNamed(const std::string& name) {
  for (size_t index = 0; index < std::size(kDistributionNames); ++index) {
    if (name == kDistributionNames[index]) return static_cast<Distribution>(index);
  }
  Refuse("--distribution is '" + name + "', but must be uniform or zipfian, or YCSB's scrambled or latest");
}

KeyFormat ChosenKeyFormat() {
  const uint64_t bytes = InRange("key_size", FLAGS_key_size, KeyFormat::kNumberBytes, Key::kMostBytes);
  const uint64_t prefix_bytes =
      InRange("key_prefix", FLAGS_key_prefix, 0, static_cast<double>(bytes - KeyFormat::kNumberBytes));
  for (size_t index = 0; index < std::size(KeyFormat::kNames); ++index) {
    const auto kind = static_cast<KeyFormat::Kind>(index);
    if (FLAGS_key_format == KeyFormat::kNames[index]) return KeyFormat(kind, bytes, prefix_bytes);
  }
  Refuse("--key_format is '" + FLAGS_key_format + "', but must be per-thread or ycsb, or random or ordered");
}

Operation OperationNamed(const std::string& name) {
  std::string names;
  for (const Operation& operation : kOperations) {
    if (name == operation.name) return operation;
    names += (names.empty() ? "" : ", ") + std::string(operation.name);
  }
  Refuse("--mix has '" + name + "', but takes only " + names);
}

Mix ParseMix(const std::string& text) {
  Mix mix;
  std::set<std::string> names;
  for (const auto& [name, share] : ParseShares("mix", text).parts) {
    if (!names.insert(name).second) Refuse("--mix has '" + name + "' twice");
    mix.parts.push_back({OperationNamed(name), share});
  }
  return mix;
}

}  // namespace

Settings ParseSettings(int argc, char** argv) {
  ParseFlags(argc, argv);
  Settings settings;
  settings.db = FLAGS_db;
  settings.options = FLAGS_options;
  settings.options_file = FLAGS_options_file;
  settings.trace_file = FLAGS_trace_file;
  settings.load = FLAGS_load;
  settings.workload = FLAGS_workload;
  settings.cold_start = FLAGS_cold_start;
  settings.drain = FLAGS_drain;
  settings.threads = InRange("threads", FLAGS_threads, 1, Key::kMaxThreads);
  settings.keys = InRange("keys", FLAGS_keys, static_cast<double>(settings.threads), (Key::kMaxIndex + 1) / 10);
  settings.key_format = ChosenKeyFormat();
  settings.compression_ratio = InRange("compression_ratio", FLAGS_compression_ratio, 0.01, 1);
  settings.multiget_keys = InRange("multiget_keys", FLAGS_multiget_keys, 1, 10'000);
  settings.batch_size = InRange("batch_size", FLAGS_batch_size, 1, 100'000);
  settings.wal = FLAGS_wal;
  settings.sync_share = InRange("sync_percent", FLAGS_sync_percent, 0, 100) / 100;
  settings.requests = FLAGS_requests;
  settings.value_size = Numbers("value_size", FLAGS_value_size, kChecksumBytes, 1 << 26);
  settings.scan_length = Numbers("scan_length", FLAGS_scan_length, 1, 1'000'000);
  settings.sustained = FLAGS_rate == "sustained";
  settings.target_ops_per_sec = settings.sustained ? 0 : ParseRate(FLAGS_rate);
  settings.write_share = InRange("write_percent", FLAGS_write_percent, 0, 100) / 100;
  settings.mix_text = FLAGS_mix;
  settings.mix = FLAGS_mix.empty() ? Mix{{{kWrite, settings.write_share}, {kRead, 1 - settings.write_share}}}
                                   : ParseMix(FLAGS_mix);
  settings.duration = std::llround(InRange("duration", FLAGS_duration, 0.1, 30 * 86'400) * kSecond);
  settings.seed = FLAGS_seed;
  settings.distribution = DistributionNamed(FLAGS_distribution);
  settings.zipf_exponent = InRange("zipf_exponent", FLAGS_zipf_exponent, 0.01, 10);
  settings.verify = FLAGS_verify;
  settings.spin = Spin(InRange("spin_us", FLAGS_spin_us, -1, 1e6), settings.threads);
  settings.p99_limit = std::llround(InRange("p99_limit_us", FLAGS_p99_limit_us, 0, 3.6e9) * kMicrosecond);
  return settings;
}

}  // namespace paced
