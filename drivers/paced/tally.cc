#include "tally.h"

namespace paced {

void Totals::Add(const Tally& tally) {
  read_service.Add(tally.reads.service);
  read_response.Add(tally.reads.response);
  write_service.Add(tally.writes.service);
  write_response.Add(tally.writes.response);
  misses += tally.misses.count();
  failures += tally.failures.count();
  corrupt += tally.corrupt.count();
}

Totals Totals::Since(const Totals& earlier) const {
  return {read_service.Since(earlier.read_service),
          read_response.Since(earlier.read_response),
          write_service.Since(earlier.write_service),
          write_response.Since(earlier.write_response),
          misses - earlier.misses,
          failures - earlier.failures,
          corrupt - earlier.corrupt};
}

void Totals::WriteTo(Record& record) const {
  record.Count("reads", read_service.Total())
      .Count("writes", write_service.Total())
      .Count("misses", misses)
      .Count("failures", failures)
      .Count("corrupt", corrupt)
      .Text("read_service_ns", read_service.Encode())
      .Text("read_response_ns", read_response.Encode())
      .Text("write_service_ns", write_service.Encode())
      .Text("write_response_ns", write_response.Encode());
}

}  // namespace paced
