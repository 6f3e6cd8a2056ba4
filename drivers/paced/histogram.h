// Latencies, counted in the buckets of an HdrHistogram and written in its V2 encoding.
//
// Debian 12 has no package of HdrHistogram's C library, so the hosts only count. The figures that rockslab reports
// are worked out from these counts by the HdrHistogram library on the control node.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "clock.h"
#include "counter.h"

namespace paced {

// From 1 ns to 39 hours with two significant digits: 128 buckets to each power of two, none wider than 0.8%.
struct Buckets {
  static constexpr int kSignificantDigits = 2;
  static constexpr int kPrecisionBits = 7;
  static constexpr int kValueBits = 47;
  static constexpr Nanos kHighest = (Nanos{1} << kValueBits) - 1;
  static constexpr size_t kCount = (kValueBits - kPrecisionBits + 1) << kPrecisionBits;

  static size_t IndexOf(Nanos latency) {
    const auto value = static_cast<uint64_t>(std::clamp<Nanos>(latency, 0, kHighest));
    const int shift = 63 - __builtin_clzll(value | 1 << kPrecisionBits) - kPrecisionBits;
    return (static_cast<size_t>(shift) << kPrecisionBits) + (value >> shift);
  }

  static Nanos HighestIn(size_t index) {
    const size_t shift = std::max<size_t>(index >> kPrecisionBits, 1) - 1;
    return static_cast<Nanos>((index - (shift << kPrecisionBits) + 1) << shift) - 1;
  }
};

// One thread records; another may read the counts at any time without disturbing it.
class Recorder {
 public:
  void Record(Nanos latency) { buckets_[Buckets::IndexOf(latency)].Increment(); }
  uint64_t count(size_t index) const { return buckets_[index].count(); }

 private:
  std::array<Counter, Buckets::kCount> buckets_;
};

class Histogram {
 public:
  void Add(const Recorder& recorder);
  Histogram Since(const Histogram& earlier) const;

  uint64_t Total() const;
  // By HdrHistogram's rule; 0 when nothing was recorded.
  Nanos Percentile(double percent) const;
  // The compressed V2 encoding in base64, which every HdrHistogram library reads.
  std::string Encode() const;

 private:
  std::vector<uint64_t> counts_ = std::vector<uint64_t>(Buckets::kCount);
};

}  // namespace paced
