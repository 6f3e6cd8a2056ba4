#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace paced {

// A thread's n-th key: "003-1207........". The number is not padded on the left, so a new key sorts among the old
// ones and gives compaction real work, as the keys of the published program did.
class Key {
 public:
  static constexpr size_t kBytes = 16;
  static constexpr uint64_t kMaxThreads = 1'000;
  static constexpr uint64_t kMaxIndex = 999'999'999'999;

  Key(uint64_t thread, uint64_t index) : id_(index * kMaxThreads + thread) {
    text_.fill('.');
    text_[0] = Digit(thread / 100);
    text_[1] = Digit(thread / 10);
    text_[2] = Digit(thread);
    text_[3] = '-';
    std::to_chars(text_.data() + 4, text_.data() + kBytes, index);
  }

  std::string_view text() const { return {text_.data(), kBytes}; }
  uint64_t id() const { return id_; }

 private:
  static char Digit(uint64_t number) { return static_cast<char>('0' + number % 10); }

  std::array<char, kBytes> text_;
  uint64_t id_;
};

}  // namespace paced
