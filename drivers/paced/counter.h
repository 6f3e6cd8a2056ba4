#pragma once

#include <atomic>
#include <cstdint>

namespace paced {

// A count that one thread raises while any other reads it. With a single writer it needs no locked instruction.
class Counter {
 public:
  void Increment() { count_.store(count() + 1, std::memory_order_relaxed); }
  uint64_t count() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> count_{0};
};

}  // namespace paced
