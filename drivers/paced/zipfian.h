#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "random.h"

namespace paced {

// Draws a rank from 1 to a count, the rank k in proportion to k^-exponent.
// Rejection-inversion (Hörmann and Derflinger, 1996) is exact and needs no table, however many keys there are.
class ZipfRanks {
 public:
  explicit ZipfRanks(double exponent)
      : exponent_(exponent),
        first_area_(Area(1.5) - 1),
        sure_distance_(2 - InverseArea(Area(2.5) - std::pow(2, -exponent))) {}

  uint64_t Draw(Random& random, uint64_t count) const {
    if (count != count_) {
      count_ = count;
      last_area_ = Area(static_cast<double>(count) + 0.5);
    }
    for (;;) {
      const double area = first_area_ + random.Fraction() * (last_area_ - first_area_);
      const double place = InverseArea(area);
      const double rank = std::clamp(std::round(place), 1.0, static_cast<double>(count));
      if (rank - place <= sure_distance_ || area >= Area(rank + 0.5) - std::pow(rank, -exponent_)) {
        return static_cast<uint64_t>(rank);
      }
    }
  }

 private:
  // The integral of t^-exponent from 1 to x.
  double Area(double x) const {
    const double power = 1 - exponent_;
    return power == 0 ? std::log(x) : std::expm1(power * std::log(x)) / power;
  }

  double InverseArea(double area) const {
    const double power = 1 - exponent_;
    return std::exp(power == 0 ? area : std::log1p(std::max(power * area, -1.0)) / power);
  }

  double exponent_;
  double first_area_;
  double sure_distance_;  // a place this close to its rank always passes the costly test
  // Kept from the last draw, since the count seldom changes. Each thread therefore needs an object of its own.
  mutable uint64_t count_ = 0;
  mutable double last_area_ = 0;
};

// Draws from [0, count), the k-th most popular index in proportion to k^-exponent.
class Zipfian {
 public:
  Zipfian(uint64_t count, double exponent) : count_(count), stride_(Stride(count)), ranks_(exponent) {}

  // Popular keys are scattered: as neighbours they would share blocks, and the cache would look better than it is.
  uint64_t Draw(Random& random) const {
    return static_cast<uint64_t>(Wide{ranks_.Draw(random, count_)} * stride_ % count_);
  }

 private:
  // Steps of the golden ratio spread evenly; without a common factor they visit every index once.
  static uint64_t Stride(uint64_t count) {
    auto stride = static_cast<uint64_t>(static_cast<double>(count) * 0.6180339887);
    while (std::gcd(stride, count) != 1) ++stride;
    return stride;
  }

  uint64_t count_;
  uint64_t stride_;
  ZipfRanks ranks_;
};

}  // namespace paced
