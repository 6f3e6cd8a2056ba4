// The command line, checked.
#pragma once

#include <cstdint>
#include <string>

#include "clock.h"
#include "key_chooser.h"
#include "operation.h"

namespace paced {

struct Settings {
  std::string db;
  std::string options;
  std::string options_file;
  std::string trace_file;
  bool load;
  bool workload;
  bool cold_start;
  bool drain;
  uint64_t threads;
  uint64_t keys;
  KeyFormat key_format;
  Numbers value_size;
  double compression_ratio;
  Numbers scan_length;
  uint64_t multiget_keys;
  uint64_t batch_size;
  bool wal;
  double sync_share;
  double target_ops_per_sec;
  bool sustained;  // the driver finds the rate
  Mix mix;
  std::string mix_text;  // empty if the mix comes from the share of writes
  double write_share;
  Nanos duration;
  uint64_t requests;  // 0 if only the duration ends the workload
  uint64_t seed;
  Distribution distribution;
  double zipf_exponent;
  bool verify;
  Nanos spin;
  Nanos p99_limit;

  // How many keys the load gives this thread.
  uint64_t KeysOf(uint64_t thread) const { return (keys + threads - 1 - thread) / threads; }

  // It depends on the key alone, so that a read can check it whatever seed the load had.
  uint64_t ValueBytes(const Key& key) const {
    Random random(0, ~key.id());
    return value_size.Draw(random);
  }
};

Settings ParseSettings(int argc, char** argv);

}  // namespace paced
