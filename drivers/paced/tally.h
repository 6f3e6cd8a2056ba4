// What the threads count.
#pragma once

#include "histogram.h"
#include "operation.h"
#include "record.h"

namespace paced {

// Service time runs from sending a request to its answer. Response time runs from the moment when it was due.
struct alignas(64) Latencies {
  Recorder service;
  Recorder response;

  void Record(Nanos due, Nanos sent, Nanos answered) {
    service.Record(answered - sent);
    response.Record(answered - due);
  }
};

// One thread's running counts.
struct alignas(64) Tally {
  explicit Tally(const Mix& mix) : latencies(mix.parts.size()) {}

  std::vector<Latencies> latencies;  // for each part of the mix
  Counter misses;
  Counter failures;
  Counter corrupt;
  Counter read_bytes;  // of values, as are the written bytes
  Counter written_bytes;
  Counter scanned_rows;
};

// The counts of all threads at one moment, or between two.
struct Totals {
  struct OfOperation {
    std::string name;
    Histogram service;
    Histogram response;
  };

  explicit Totals(const Mix& mix);

  std::vector<OfOperation> operations;
  uint64_t misses = 0;
  uint64_t failures = 0;
  uint64_t corrupt = 0;
  uint64_t read_bytes = 0;
  uint64_t written_bytes = 0;
  uint64_t scanned_rows = 0;

  void Add(const Tally& tally);
  Totals Since(const Totals& earlier) const;
  uint64_t Requests() const;
  uint64_t Faults() const { return misses + failures + corrupt; }
  // Of the operation for which it is highest.
  Nanos ResponsePercentile(double percent) const;
  void WriteTo(Record& record) const;
};

}  // namespace paced
