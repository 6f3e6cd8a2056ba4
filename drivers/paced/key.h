#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace paced {

// YCSB's hash of a number: the absolute value of 64-bit FNV-1a over its eight bytes, lowest first.
inline uint64_t YcsbHash(uint64_t number) {
  uint64_t hash = 0xcbf29ce484222325;
  for (int shift = 0; shift < 64; shift += 8) hash = (hash ^ (number >> shift & 0xff)) * 0x100000001b3;
  return hash >> 63 ? -hash : hash;
}

class Key {
 public:
  static constexpr size_t kBytes = 16;
  static constexpr size_t kMostYcsbBytes = 23;
  static constexpr uint64_t kMaxThreads = 1'000;
  static constexpr uint64_t kMaxIndex = 999'999'999'999;

  // A thread's n-th key: "003-1207........". The number is not padded on the left, so a new key sorts among the old
  // ones and gives compaction real work, as the keys of the published program did.
  Key(uint64_t thread, uint64_t index) : size_(kBytes), id_(index * kMaxThreads + thread) {
    text_.fill('.');
    text_[0] = Digit(thread / 100);
    text_[1] = Digit(thread / 10);
    text_[2] = Digit(thread);
    text_[3] = '-';
    std::to_chars(text_.data() + kPrefixBytes, text_.data() + kBytes, index);
  }

  // The key of YCSB's n-th record: "user6284781860667377211".
  static Key OfYcsb(uint64_t index) { return Key(YcsbHash(index)); }

  // The key with this text, if the driver can have made it.
  static std::optional<Key> Parse(std::string_view text) {
    if (text.size() <= kPrefixBytes) return std::nullopt;
    uint64_t thread = 0, number = 0;
    std::from_chars(text.data(), text.data() + kPrefixBytes, thread);
    std::from_chars(text.data() + kPrefixBytes, text.data() + text.size(), number);
    const Key key = text[0] == 'u' ? Key(number) : Key(thread, number);
    return key.text() == text ? std::optional(key) : std::nullopt;
  }

  std::string_view text() const { return {text_.data(), size_}; }
  uint64_t id() const { return id_; }

 private:
  static constexpr size_t kPrefixBytes = 4;

  explicit Key(uint64_t hash) : text_{'u', 's', 'e', 'r'}, id_(hash) {
    size_ = std::to_chars(text_.data() + kPrefixBytes, text_.data() + text_.size(), hash).ptr - text_.data();
  }

  static char Digit(uint64_t number) { return static_cast<char>('0' + number % 10); }

  std::array<char, 24> text_;
  size_t size_;
  uint64_t id_;
};

}  // namespace paced
