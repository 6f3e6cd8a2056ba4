// The processes that run this step at once, each on its own database. They start each workload together, and share
// its verdict. A driver that runs alone is the only instance.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace paced {

class Instances {
 public:
  // From the environment that the lab's runner gives each instance.
  Instances();

  uint64_t count() const { return count_; }

  // Each of these waits until every instance has called it.
  void Meet() { Gather(0); }
  double Highest(double value);
  double Mean(double value);

  // Ends the workload that began at the last meeting, in every instance.
  void CallOff() { shared_->called_off_round = round_; }
  bool called_off() const { return shared_->called_off_round.load(std::memory_order_relaxed) == round_; }

 private:
  static constexpr uint64_t kMost = 256;

  // It starts as zeros, so no instance has to prepare it.
  struct Shared {
    std::atomic<uint64_t> called_off_round;
    std::atomic<uint64_t> rounds[kMost];
    // An instance can be one round ahead of the slowest, so even and odd rounds each have their own values.
    std::atomic<double> values[2][kMost];
  };

  std::vector<double> Gather(double value);

  uint64_t count_ = 1;
  uint64_t index_ = 0;
  uint64_t round_ = 0;
  Shared* shared_;
};

}  // namespace paced
