#include "histogram.h"

#include <numeric>

#include "hdr_encoding.h"

namespace paced {

void Histogram::Add(const Recorder& recorder) {
  for (size_t index = 0; index < counts_.size(); ++index) counts_[index] += recorder.count(index);
}

Histogram Histogram::Since(const Histogram& earlier) const {
  Histogram later = *this;
  for (size_t index = 0; index < counts_.size(); ++index) later.counts_[index] -= earlier.counts_[index];
  return later;
}

uint64_t Histogram::Total() const { return std::accumulate(counts_.begin(), counts_.end(), uint64_t{0}); }

Nanos Histogram::Percentile(double percent) const {
  const auto rank = std::max<uint64_t>(static_cast<uint64_t>(percent * static_cast<double>(Total()) / 100 + 0.5), 1);
  uint64_t seen = 0;
  for (size_t index = 0; index < counts_.size(); ++index) {
    seen += counts_[index];
    if (seen >= rank) return Buckets::HighestIn(index);
  }
  return 0;
}

std::string Histogram::Encode() const { return EncodeHdr(counts_, Buckets::kSignificantDigits, Buckets::kHighest); }

}  // namespace paced
