#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "clock.h"

namespace paced {

// When each request of one thread is due. The times are fixed at the start and never move, so a late request makes
// the ones behind it late too, as it would in a server.
class Schedule {
 public:
  // A rate of 0 means unpaced. The threads take turns, so that together they send at even intervals.
  Schedule(Nanos start, Nanos duration, double total_ops_per_sec, uint64_t thread, uint64_t threads)
      : start_(start), end_(start + duration) {
    if (total_ops_per_sec == 0) return;
    const auto total = static_cast<uint64_t>(std::ceil(total_ops_per_sec * Seconds(duration)));
    requests_ = (total + threads - 1 - thread) / threads;
    offset_ = kSecond / total_ops_per_sec * static_cast<double>(thread);
    interval_ = kSecond / total_ops_per_sec * static_cast<double>(threads);
  }

  bool paced() const { return interval_ > 0; }
  Nanos start() const { return start_; }
  Nanos end() const { return end_; }
  Nanos Due(uint64_t request) const {
    return start_ + static_cast<Nanos>(offset_ + interval_ * static_cast<double>(request));
  }
  uint64_t Unsent(uint64_t sent) const { return paced() ? requests_ - sent : 0; }

  // The thread ends before its time when it has sent so many.
  void Limit(uint64_t requests) { requests_ = std::min(requests_, requests); }

  // For a trial, which is called off if it falls too far behind.
  void SendAll() { sends_all_ = true; }

  // A thread that is nearly through when time is up goes on, or a stall in the last moments would be missing from
  // the tail. One that is far behind stops.
  bool HasMore(uint64_t sent, Nanos now) const {
    if (!paced()) return now < end_ && sent < requests_;
    return Unsent(sent) > 0 && (sends_all_ || now < end_ || Unsent(sent) <= requests_ / 20);
  }

 private:
  Nanos start_;
  Nanos end_;
  uint64_t requests_ = UINT64_MAX;
  double offset_ = 0;
  double interval_ = 0;
  bool sends_all_ = false;
};

}  // namespace paced
