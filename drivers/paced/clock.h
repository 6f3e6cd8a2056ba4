// One monotonic clock, in nanoseconds.
#pragma once

#include <time.h>

#include <cerrno>
#include <cstdint>

namespace paced {

using Nanos = int64_t;
constexpr Nanos kMicrosecond = 1'000;
constexpr Nanos kMillisecond = 1'000'000;
constexpr Nanos kSecond = 1'000'000'000;

inline Nanos Now() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

inline void SleepUntil(Nanos moment) {
  const timespec until{moment / kSecond, moment % kSecond};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
  }
}

inline double Seconds(Nanos span) { return static_cast<double>(span) / kSecond; }

}  // namespace paced
