// Opens the driver's parts that need no database to the tests.
//
//   probe histogram < NANOSECONDS     the encoded histogram of those values, then its p99
//   probe zipfian COUNT EXPONENT N    how often each index came up in N draws
//   probe damage BYTES                how many kinds of damage to a value of that size went unnoticed
#include <algorithm>
#include <cstdio>
#include <memory>

#include "hdr_encoding.cc"
#include "histogram.cc"
#include "record.cc"
#include "key.cc"
#include "value.cc"
#include "zipfian.h"

namespace paced {

void PrintHistogram() {
  const auto recorder = std::make_unique<Recorder>();
  for (long long value; std::scanf("%lld", &value) == 1;) recorder->Record(value);
  Histogram histogram;
  histogram.Add(*recorder);
  std::printf("%s %lld\n", histogram.Encode().c_str(), static_cast<long long>(histogram.Percentile(99)));
}

void PrintZipfian(uint64_t count, double exponent, uint64_t draws) {
  const Zipfian zipfian(count, exponent);
  Random random(1, 0);
  std::vector<int> drawn(count);
  while (draws-- > 0) ++drawn.at(zipfian.Draw(random));
  for (const int times : drawn) std::printf("%d\n", times);
}

void PrintUnnoticedDamage(size_t size) {
  const KeyFormat format;
  const Key key = format.At(3, 14);
  std::string value(size, '\0');
  FillValue(key, 1, 1, value);
  if (!IsIntact(key, value, size)) Fail("an undamaged value was rejected");

  int unnoticed = IsIntact(format.At(3, 15), value, size) + IsIntact(format.At(4, 14), value, size) +
                  IsIntact(key, value.substr(1), size) + IsIntact(key, std::string(size, '\0'), size);
  for (size_t bit = 0; bit < 8 * size; ++bit) {
    std::string flipped = value;
    flipped[bit / 8] ^= static_cast<char>(1 << bit % 8);
    unnoticed += IsIntact(key, flipped, size);
  }
  for (size_t at = 8; at + 8 <= size; at += 8) {
    std::string swapped = value;
    std::swap_ranges(swapped.begin(), swapped.begin() + 8, swapped.begin() + static_cast<long>(at));
    unnoticed += IsIntact(key, swapped, size);
  }
  std::printf("%d\n", unnoticed);
}

}  // namespace paced

int main(int, char** argv) {
  const std::string part = argv[1];
  if (part == "histogram") paced::PrintHistogram();
  if (part == "zipfian") paced::PrintZipfian(std::stoull(argv[2]), std::stod(argv[3]), std::stoull(argv[4]));
  if (part == "damage") paced::PrintUnnoticedDamage(std::stoull(argv[2]));
}
