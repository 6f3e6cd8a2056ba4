#pragma once

#include <atomic>
#include <cstdint>

namespace paced {

// A count that one thread raises while any other reads it. With a single writer it needs no locked instruction.
class Counter {
 public:
  void Add(uint64_t amount) { count_.store(count() + amount, std::memory_order_relaxed); }
  void Increment() { Add(1); }
  uint64_t count() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> count_{0};
};

}  // namespace paced
