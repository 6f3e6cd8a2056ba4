// The command line, checked.
#pragma once

#include <cstdint>
#include <string>

#include "clock.h"

namespace paced {

struct Settings {
  std::string db;
  std::string options;
  std::string options_file;
  bool load;
  bool workload;
  uint64_t threads;
  uint64_t keys;
  uint64_t value_bytes;
  double target_ops_per_sec;
  double write_share;
  Nanos duration;
  uint64_t seed;
  bool zipfian;
  double zipf_exponent;
  bool verify;
  Nanos spin;
  Nanos p99_limit;

  // How many keys the load gives this thread.
  uint64_t KeysOf(uint64_t thread) const { return (keys + threads - 1 - thread) / threads; }
};

Settings ParseSettings(int argc, char** argv);

}  // namespace paced
