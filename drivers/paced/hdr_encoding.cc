#include "hdr_encoding.h"

#include <zlib.h>

#include "failure.h"

namespace paced {
namespace {

constexpr uint32_t kEncodingCookie = 0x1c849313;
constexpr uint32_t kCompressionCookie = 0x1c849314;
constexpr uint64_t kOneAsDouble = 0x3ff0000000000000;

std::string BigEndian(uint64_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

void AppendVarint(uint64_t number, std::string& text) {
  for (; number >= 0x80; number >>= 7) text += static_cast<char>(number | 0x80);
  text += static_cast<char>(number);
}

// ZigZag varints: a count n is 2n, and a run of n empty buckets is 2n - 1. Empty buckets at the end are left out.
std::string PackCounts(const std::vector<uint64_t>& counts) {
  std::string packed;
  uint64_t empty = 0;
  for (const uint64_t count : counts) {
    if (count == 0) {
      ++empty;
      continue;
    }
    if (empty > 0) AppendVarint(2 * empty - 1, packed);
    AppendVarint(2 * count, packed);
    empty = 0;
  }
  return packed;
}

std::string Deflate(const std::string& plain) {
  uLongf size = compressBound(plain.size());
  std::string deflated(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                plain.size(), Z_BEST_SPEED) != Z_OK) {
    Fail("zlib ran out of memory while it compressed a histogram");
  }
  deflated.resize(size);
  return deflated;
}

std::string Base64(const std::string& bytes) {
  static constexpr char kDigits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  uint32_t bits = 0;
  int pending = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (pending += 8; pending >= 6; pending -= 6) text += kDigits[bits >> (pending - 6) & 63];
  }
  if (pending > 0) text += kDigits[bits << (6 - pending) & 63];
  while (text.size() % 4 != 0) text += '=';
  return text;
}

}  // namespace

std::string EncodeHdr(const std::vector<uint64_t>& counts, int significant_digits, uint64_t highest_value) {
  constexpr uint64_t kIndexOffset = 0;
  constexpr uint64_t kLowestValue = 1;
  const std::string packed = PackCounts(counts);
  const std::string header = BigEndian(kEncodingCookie, 4) + BigEndian(packed.size(), 4) + BigEndian(kIndexOffset, 4) +
                             BigEndian(significant_digits, 4) + BigEndian(kLowestValue, 8) +
                             BigEndian(highest_value, 8) + BigEndian(kOneAsDouble, 8);
  const std::string deflated = Deflate(header + packed);
  return Base64(BigEndian(kCompressionCookie, 4) + BigEndian(deflated.size(), 4) + deflated);
}

}  // namespace paced
