#pragma once

#include <array>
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
  static constexpr size_t kMostBytes = 256;
  static constexpr uint64_t kMaxThreads = 1'000;
  static constexpr uint64_t kMaxIndex = 999'999'999'999;

  std::string_view text() const { return {text_.data(), size_}; }
  uint64_t id() const { return id_; }

  // A key that is never written, and that sorts directly after this one. So only a filter can spare its lookup.
  Key AbsentNeighbour() const {
    Key absent = *this;
    absent.text_[absent.size_++] = '!';
    return absent;
  }

 private:
  friend class KeyFormat;
  Key(uint64_t id, size_t size) : size_(size), id_(id) {}

  std::array<char, kMostBytes + 1> text_;
  size_t size_;
  uint64_t id_;
};

class KeyFormat {
 public:
  enum class Kind { kPerThread, kYcsb, kRandom, kOrdered };
  static constexpr const char* kNames[] = {"per-thread", "ycsb", "random", "ordered"};
  // The part of a random or an ordered key that holds its number.
  static constexpr size_t kNumberBytes = 8;

  // Only random and ordered keys have a size of the user's, and a prefix that they all share.
  explicit KeyFormat(Kind kind = Kind::kPerThread, size_t bytes = 16, size_t prefix_bytes = 0);

  const char* name() const { return kNames[static_cast<int>(kind_)]; }
  size_t most_bytes() const { return bytes_; }
  // Whether all threads use one sequence of keys.
  bool is_shared() const { return kind_ != Kind::kPerThread; }

  // The n-th key of a thread, or of all threads if they share their keys.
  Key At(uint64_t thread, uint64_t index) const;
  // The key with this text, if the driver can have written it.
  std::optional<Key> Parse(std::string_view text) const;

 private:
  static Key OfThread(uint64_t thread, uint64_t index);
  static Key OfYcsb(uint64_t hash);
  Key OfNumber(uint64_t number) const;

  Kind kind_;
  size_t bytes_;
  size_t prefix_bytes_;
};

}  // namespace paced
