#pragma once

#include "key.h"
#include "zipfian.h"

namespace paced {

enum class Distribution { kUniform, kZipfian, kScrambled, kLatest };
constexpr const char* kDistributionNames[] = {"uniform", "zipfian", "scrambled", "latest"};

// Chooses the index of the existing key that a request goes to.
class KeyChooser {
 public:
  KeyChooser(Distribution distribution, double exponent, uint64_t loaded)
      : distribution_(distribution), zipfian_(loaded, exponent), ranks_(exponent), loaded_(loaded) {}

  // `count` is the number of keys by now, loaded or inserted. Those before `oldest` have been deleted.
  uint64_t Draw(Random& random, uint64_t oldest, uint64_t count) {
    const uint64_t live = count - oldest;
    const auto in_its_place = [&](uint64_t index) { return index < oldest ? oldest + index % live : index; };
    switch (distribution_) {
      case Distribution::kZipfian:
        return in_its_place(zipfian_.Draw(random));
      case Distribution::kScrambled:
        return in_its_place(Scrambled(random, count));
      case Distribution::kLatest:
        return count - ranks_.Draw(random, live);
      default:
        return oldest + random.Below(live);
    }
  }

 private:
  static constexpr uint64_t kScrambledRanks = 10'000'000'000;

  // YCSB's range includes the index after the last record. With the same range, the same keys are popular.
  uint64_t Scrambled(Random& random, uint64_t count) {
    for (;;) {
      const uint64_t index = YcsbHash(ranks_.Draw(random, kScrambledRanks) - 1) % (loaded_ + 1);
      if (index < count) return index;
    }
  }

  Distribution distribution_;
  Zipfian zipfian_;
  ZipfRanks ranks_;
  uint64_t loaded_;
};

}  // namespace paced
