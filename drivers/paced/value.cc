#include "value.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "random.h"

namespace paced {
namespace {

constexpr size_t kWordBytes = sizeof(uint64_t);

// Fletcher's two sums over 64-bit words, at about a cycle a word: zlib's CRC would cost as much as the read that it
// checks. The second sum notices words that changed places; starting from the key notices another key's value.
uint64_t Checksum(const Key& key, const char* bytes, size_t size) {
  uint64_t sum = Random::Mix(key.id() + 1);
  uint64_t sum_of_sums = 0;
  size_t at = 0;
#pragma GCC unroll 8
  for (; at + kWordBytes <= size; at += kWordBytes) {
    uint64_t word;
    std::memcpy(&word, bytes + at, kWordBytes);
    sum += word;
    sum_of_sums += sum;
  }
  uint64_t rest = 0;
  std::memcpy(&rest, bytes + at, size - at);
  return Random::Mix(sum + rest) + sum_of_sums;
}

}  // namespace

void FillValue(const Key& key, uint64_t seed, double compression_ratio, std::string& value) {
  Random random(seed, key.id());
  char* const bytes = value.data();
  const size_t payload_bytes = value.size() - kChecksumBytes;
  const auto kept_bytes = static_cast<size_t>(std::llround(compression_ratio * static_cast<double>(value.size())));
  const size_t random_bytes = std::max(kept_bytes, kChecksumBytes + 1) - kChecksumBytes;
  // The last word may run into the checksum's place, which is filled afterwards.
  for (size_t at = 0; at < std::min(random_bytes, payload_bytes); at += kWordBytes) {
    const uint64_t word = random.Next();
    std::memcpy(bytes + at, &word, kWordBytes);
  }
  for (size_t at = random_bytes; at < payload_bytes; at *= 2) {
    std::memcpy(bytes + at, bytes, std::min(at, payload_bytes - at));
  }
  const uint64_t checksum = Checksum(key, bytes, payload_bytes);
  std::memcpy(bytes + payload_bytes, &checksum, kChecksumBytes);
}

bool IsIntact(const Key& key, std::string_view value, size_t expected_bytes) {
  if (value.size() != expected_bytes) return false;
  const size_t payload_bytes = value.size() - kChecksumBytes;
  const uint64_t checksum = Checksum(key, value.data(), payload_bytes);
  return std::memcmp(&checksum, value.data() + payload_bytes, kChecksumBytes) == 0;
}

}  // namespace paced
