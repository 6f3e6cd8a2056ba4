// What the threads count.
#pragma once

#include "histogram.h"
#include "record.h"

namespace paced {

// Service time runs from sending a request to its answer. Response time runs from the moment when it was due.
struct Latencies {
  Recorder service;
  Recorder response;

  void Record(Nanos due, Nanos sent, Nanos answered) {
    service.Record(answered - sent);
    response.Record(answered - due);
  }
};

// One thread's running counts.
struct alignas(64) Tally {
  Latencies reads;
  Latencies writes;
  Counter misses;
  Counter failures;
  Counter corrupt;
};

// The counts of all threads at one moment, or between two.
struct Totals {
  Histogram read_service;
  Histogram read_response;
  Histogram write_service;
  Histogram write_response;
  uint64_t misses = 0;
  uint64_t failures = 0;
  uint64_t corrupt = 0;

  void Add(const Tally& tally);
  Totals Since(const Totals& earlier) const;
  uint64_t Requests() const { return read_service.Total() + write_service.Total(); }
  uint64_t Faults() const { return misses + failures + corrupt; }
  void WriteTo(Record& record) const;
};

}  // namespace paced
