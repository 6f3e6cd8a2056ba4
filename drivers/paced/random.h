#pragma once

#include <cstdint>

namespace paced {

__extension__ using Wide = unsigned __int128;

// SplitMix64. Unlike the distributions of <random>, it gives the same numbers with every standard library.
class Random {
 public:
  // Each stream of one seed is a sequence of its own.
  Random(uint64_t seed, uint64_t stream) : state_(Mix(Mix(seed) + stream)) {}

  uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }
  uint64_t Below(uint64_t limit) { return static_cast<uint64_t>(Wide{Next()} * limit >> 64); }
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  uint64_t state_;
};

}  // namespace paced
