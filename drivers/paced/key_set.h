#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "key.h"
#include "settings.h"

namespace paced {

// Keys by their index, in the order of their insertion. A thread has its own set, but all threads share YCSB's keys.
class alignas(64) KeySet {
 public:
  KeySet(const Settings& settings, uint64_t thread)
      : ycsb_(settings.ycsb_keys),
        thread_(thread),
        loaded_(ycsb_ ? settings.keys : settings.KeysOf(thread)),
        count_(loaded_),
        reserved_(loaded_) {}

  Key At(uint64_t index) const { return ycsb_ ? Key::OfYcsb(index) : Key(thread_, index); }
  uint64_t loaded() const { return loaded_; }
  // Every index below this is in the database.
  uint64_t count() const { return count_.load(std::memory_order_acquire); }

  // An insert reserves its index before the Put, and confirms it afterwards. Threads may finish in any order, so a key
  // counts only when all earlier keys do.
  uint64_t Reserve() { return reserved_.fetch_add(1, std::memory_order_relaxed); }
  void Confirm(uint64_t index) {
    const std::lock_guard lock(mutex_);
    if (index != count()) {
      early_.insert(index);
      return;
    }
    do ++index;
    while (early_.erase(index) > 0);
    count_.store(index, std::memory_order_release);
  }

 private:
  const bool ycsb_;
  const uint64_t thread_;
  const uint64_t loaded_;
  std::atomic<uint64_t> count_;
  std::atomic<uint64_t> reserved_;
  std::mutex mutex_;
  std::set<uint64_t> early_;
};

}  // namespace paced
