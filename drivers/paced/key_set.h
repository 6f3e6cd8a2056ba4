#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "key.h"
#include "settings.h"

namespace paced {

// Keys by their index, in the order of their insertion. A thread has its own set, unless the format shares them.
class alignas(64) KeySet {
 public:
  KeySet(const Settings& settings, uint64_t thread)
      : format_(settings.key_format),
        thread_(thread),
        loaded_(format_.is_shared() ? settings.keys : settings.KeysOf(thread)),
        count_(loaded_),
        reserved_(loaded_) {}

  Key At(uint64_t index) const { return format_.At(thread_, index); }
  uint64_t loaded() const { return loaded_; }
  // Every index from the oldest up to the count is in the database.
  uint64_t oldest() const { return oldest_.load(); }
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

  // A delete retires its index first, so that a read which misses the key knows why. One key always stays: after that,
  // a delete goes to a key that was deleted before.
  uint64_t RetireOldest(Random& random) {
    const std::lock_guard lock(mutex_);
    if (oldest() + 1 < count()) return oldest_++;
    return oldest() > 0 ? random.Below(oldest()) : Key::kMaxIndex;
  }
  bool IsRetired(uint64_t index) const { return index < oldest(); }

 private:
  const KeyFormat format_;
  const uint64_t thread_;
  const uint64_t loaded_;
  std::atomic<uint64_t> oldest_ = 0;
  std::atomic<uint64_t> count_;
  std::atomic<uint64_t> reserved_;
  std::mutex mutex_;
  std::set<uint64_t> early_;
};

}  // namespace paced
