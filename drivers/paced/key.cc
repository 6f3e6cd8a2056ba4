#include "key.h"

#include <algorithm>
#include <charconv>

#include "random.h"

namespace paced {
namespace {

constexpr size_t kPerThreadBytes = 16;
constexpr size_t kMostYcsbBytes = 23;
constexpr size_t kHeadBytes = 4;  // "003-" or "user"

// A number is written with 64 characters from '0' on, which sort as their values do.
constexpr int kDigitBits = 6;
constexpr uint64_t kDigitMask = (1 << kDigitBits) - 1;
constexpr int kNumberBits = kDigitBits * KeyFormat::kNumberBytes;
constexpr uint64_t kNumberMask = (uint64_t{1} << kNumberBits) - 1;

char Decimal(uint64_t number) { return static_cast<char>('0' + number % 10); }
char Digit(uint64_t bits) { return static_cast<char>('0' + (bits & kDigitMask)); }

// Each step can be undone, so no two indexes give the same number.
uint64_t Shuffled(uint64_t index) {
  uint64_t bits = index * 0x9e3779b97f4b & kNumberMask;
  bits ^= bits >> kNumberBits / 2;
  return bits * 0xbf58476d1ce5 & kNumberMask;
}

}  // namespace

KeyFormat::KeyFormat(Kind kind, size_t bytes, size_t prefix_bytes)
    : kind_(kind), bytes_(bytes), prefix_bytes_(prefix_bytes) {
  if (kind == Kind::kPerThread) bytes_ = kPerThreadBytes;
  if (kind == Kind::kYcsb) bytes_ = kMostYcsbBytes;
}

Key KeyFormat::At(uint64_t thread, uint64_t index) const {
  if (kind_ == Kind::kPerThread) return OfThread(thread, index);
  if (kind_ == Kind::kYcsb) return OfYcsb(YcsbHash(index));
  return OfNumber(kind_ == Kind::kRandom ? Shuffled(index) : index);
}

std::optional<Key> KeyFormat::Parse(std::string_view text) const {
  const auto if_equal = [&](const Key& key) { return key.text() == text ? std::optional(key) : std::nullopt; };
  uint64_t number = 0;
  if (kind_ == Kind::kRandom || kind_ == Kind::kOrdered) {
    if (text.size() != bytes_) return std::nullopt;
    for (const char digit : text.substr(prefix_bytes_, kNumberBytes)) {
      number = number << kDigitBits | (static_cast<uint64_t>(digit - '0') & kDigitMask);
    }
    return if_equal(OfNumber(number));
  }
  if (text.size() <= kHeadBytes) return std::nullopt;
  uint64_t thread = 0;
  std::from_chars(text.data(), text.data() + kHeadBytes, thread);
  std::from_chars(text.data() + kHeadBytes, text.data() + text.size(), number);
  return if_equal(kind_ == Kind::kYcsb ? OfYcsb(number) : OfThread(thread, number));
}

// "003-1207........". The number is not padded on the left, so a new key sorts among the old ones and gives compaction
// real work, as the keys of the published program did.
Key KeyFormat::OfThread(uint64_t thread, uint64_t index) {
  Key key(index * Key::kMaxThreads + thread, kPerThreadBytes);
  char* const text = key.text_.data();
  std::fill_n(text, kPerThreadBytes, '.');
  text[0] = Decimal(thread / 100);
  text[1] = Decimal(thread / 10);
  text[2] = Decimal(thread);
  text[3] = '-';
  std::to_chars(text + kHeadBytes, text + kPerThreadBytes, index);
  return key;
}

// "user6284781860667377211"
Key KeyFormat::OfYcsb(uint64_t hash) {
  Key key(hash, 0);
  char* const text = key.text_.data();
  std::copy_n("user", kHeadBytes, text);
  key.size_ = std::to_chars(text + kHeadBytes, text + Key::kMostBytes, hash).ptr - text;
  return key;
}

// The shared prefix, the number, and then random digits.
Key KeyFormat::OfNumber(uint64_t number) const {
  Key key(number, bytes_);
  char* next = std::fill_n(key.text_.data(), prefix_bytes_, '.');
  for (int shift = kNumberBits - kDigitBits; shift >= 0; shift -= kDigitBits) *next++ = Digit(number >> shift);
  Random random(0, number);
  while (next < key.text_.data() + bytes_) *next++ = Digit(random.Next());
  return key;
}

}  // namespace paced
