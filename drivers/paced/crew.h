#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "clock.h"

namespace paced {

// Runs `work(thread)` on each of `threads` threads. Until all are through, it calls `each_second` on this thread at
// every whole second after `start`. Returns the moment at which the last one finished.
inline Nanos RunCrew(uint64_t threads, Nanos start, const std::function<void(uint64_t)>& work,
                     const std::function<void()>& each_second) {
  std::mutex mutex;
  std::condition_variable finished;
  uint64_t working = threads;
  Nanos end = start;

  std::vector<std::thread> crew;
  for (uint64_t thread = 0; thread < threads; ++thread) {
    crew.emplace_back([&, thread] {
      work(thread);
      const std::lock_guard lock(mutex);
      end = Now();
      --working;
      finished.notify_one();
    });
  }
  const auto finish_within = [&](Nanos span) {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, std::chrono::nanoseconds(span), [&] { return working == 0; });
  };
  while (!finish_within(kSecond - (Now() - start) % kSecond)) each_second();
  for (auto& member : crew) member.join();
  return end;
}

}  // namespace paced
