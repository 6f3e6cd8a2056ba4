// The highest rate that can be held for ever. docs/method.md gives the method.
#pragma once

#include "workload.h"

namespace paced {

// Prints the answer as a record. With a p99 limit, it also measures the lower points of the load curve.
void FindSustainedRate(const Settings& settings, Workload& workload);

}  // namespace paced
