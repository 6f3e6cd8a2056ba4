#pragma once

#include <deque>
#include <vector>

#include "client.h"

namespace paced {

struct Outcome {
  double ops_per_sec;
  bool reached;        // paced, every request sent, and within 1% of the target
  Nanos response_p99;  // of the operation for which it is highest
};

// The clients of one database, which can be run at one rate after another.
class Workload {
 public:
  Workload(const Settings& settings, Database& database);

  // Prints a record each second. Ends the program after a run that had a miss, a failure or a corrupt value.
  Outcome Run(double target_ops_per_sec);

 private:
  const Settings& settings_;
  Database& database_;
  std::deque<KeySet> key_sets_;
  std::vector<Client> clients_;
};

}  // namespace paced
