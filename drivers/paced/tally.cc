#include "tally.h"

namespace paced {
namespace {

constexpr struct {
  const char* name;
  Counter Tally::*counter;
  uint64_t Totals::*total;
} kCounts[] = {
    {"misses", &Tally::misses, &Totals::misses},
    {"failures", &Tally::failures, &Totals::failures},
    {"corrupt", &Tally::corrupt, &Totals::corrupt},
    {"read_bytes", &Tally::read_bytes, &Totals::read_bytes},
    {"written_bytes", &Tally::written_bytes, &Totals::written_bytes},
    {"scanned_rows", &Tally::scanned_rows, &Totals::scanned_rows},
};

}  // namespace

Totals::Totals(const Mix& mix) {
  for (const auto& part : mix.parts) operations.push_back({part.thing.name, {}, {}});
}

void Totals::Add(const Tally& tally) {
  for (size_t part = 0; part < operations.size(); ++part) {
    operations[part].service.Add(tally.latencies[part].service);
    operations[part].response.Add(tally.latencies[part].response);
  }
  for (const auto& count : kCounts) this->*count.total += (tally.*count.counter).count();
}

Totals Totals::Since(const Totals& earlier) const {
  Totals change = *this;
  for (size_t part = 0; part < operations.size(); ++part) {
    change.operations[part].service = operations[part].service.Since(earlier.operations[part].service);
    change.operations[part].response = operations[part].response.Since(earlier.operations[part].response);
  }
  for (const auto& count : kCounts) change.*count.total -= earlier.*count.total;
  return change;
}

uint64_t Totals::Requests() const {
  uint64_t requests = 0;
  for (const auto& operation : operations) requests += operation.service.Total();
  return requests;
}

Nanos Totals::ResponsePercentile(double percent) const {
  Nanos highest = 0;
  for (const auto& operation : operations) highest = std::max(highest, operation.response.Percentile(percent));
  return highest;
}

void Totals::WriteTo(Record& record) const {
  for (const auto& operation : operations) record.Count(operation.name + "s", operation.service.Total());
  for (const auto& count : kCounts) record.Count(count.name, this->*count.total);
  for (const auto& [name, service, response] : operations) {
    record.Text(name + "_service_ns", service.Encode()).Text(name + "_response_ns", response.Encode());
  }
}

}  // namespace paced
