#pragma once

#include "workload.h"

namespace paced {

// Runs the workload at rates from a tenth of what the database can take to more than that, then closes in on the
// highest rate that is reached with the response-time p99 within `p99_limit`.
void SweepLoadCurve(Workload& workload, Nanos p99_limit);

}  // namespace paced
