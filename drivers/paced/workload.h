#pragma once

#include <deque>
#include <vector>

#include "client.h"
#include "instances.h"
#include "verdict.h"

namespace paced {

enum class Purpose {
  kAsked,     // the rate that the user gave
  kBurst,     // unpaced, until compaction falls behind
  kWarmUp,    // like kCapacity, which it prepares
  kCapacity,  // unpaced, with a pause whenever the debt is high
  kTrial,     // paced, and called off once it has failed
  kHold,      // a longer trial, which confirms the answer
};

struct Task {
  Purpose purpose;
  double target_ops_per_sec;
  double duration_s;
  double bearable_debt_bytes = 0;  // a debt that compaction has been seen to hold steady
  uint64_t most_requests = 0;      // it ends early after so many, unless this is 0
};

// It is the same in all instances. The figures are their means.
struct Outcome {
  Verdict verdict;
  double ops_per_sec;
  double mean_debt_bytes;
  bool waited;  // for compaction
};

// The clients of one database, which can be run at one rate after another.
class Workload {
 public:
  Workload(const Settings& settings, Database& database, Instances& instances);

  // Prints a record each second. Ends the program after a run that had a miss, a failure or a corrupt value.
  Outcome Run(const Task& task);

  // How long the mix takes at this rate to fill so many flushes. It is 0 for a mix without writes.
  double SecondsToFlush(double flushes, double ops_per_sec) const;

 private:
  const Settings& settings_;
  Database& database_;
  Instances& instances_;
  std::deque<KeySet> key_sets_;
  std::vector<Client> clients_;
};

}  // namespace paced
