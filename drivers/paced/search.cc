#include "search.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace paced {
namespace {

// Near the limit of compaction, a rate passes and fails by chance over a range as wide as the first.
constexpr double kPrecision = 1.1, kPrecisionWithALimit = 1.05;
constexpr double kTrialsInAHold = 3;
// With the flushes of two windows, level 0 can fill up to a stall from any state.
constexpr double kFlushesInAWindow = 10;
constexpr int kWindowsInATrial = 2;
constexpr double kLongestWindow = 60;  // times the duration
constexpr int kMostWarmUps = 8;
// One more than a compaction of level 0 usually takes, so that a hold's tail has one in it.
constexpr double kFlushesInAHold = 5;
constexpr double kLongestHold = 10;  // times a trial
// Closer to the limit of compaction, the debt drifts upwards for longer than a hold lasts.
constexpr double kUsableShareOfCompaction = 0.95;
constexpr double kLowestShareOfCapacity = 0.01;
constexpr double kSharesOfTheCurve[] = {0.75, 0.5, 0.25};

// No rate above it can last, however well a trial goes.
struct Capacity {
  double ops_per_sec;
  double debt_bytes;
  double trial_s;
};

bool HadDebt(const Outcome& outcome) { return outcome.waited || outcome.mean_debt_bytes > 0; }

// Where compaction has work, a window that is shorter than its cycle proves nothing.
double WindowAfter(const Outcome& last, const Workload& workload, double duration_s) {
  if (!HadDebt(last)) return duration_s;
  const double cycle_s = workload.SecondsToFlush(kFlushesInAWindow, last.ops_per_sec);
  return std::clamp(cycle_s, duration_s, kLongestWindow * duration_s);
}

// The clients send all they can, but wait while the debt is high. The warm-up lasts until the debt stops growing.
Capacity MeasureCapacity(Workload& workload, double duration_s) {
  double window_s = duration_s;
  Outcome last = workload.Run({Purpose::kWarmUp, 0, window_s});
  for (int more = 0; more < kMostWarmUps; ++more) {
    const double next_s = WindowAfter(last, workload, duration_s);
    const bool was_long_enough = 1.25 * window_s >= next_s;
    if (was_long_enough && last.verdict != Verdict::kDebtGrew) break;
    // One window may have been spent waiting, so its rate is trusted only so far.
    window_s = std::min(next_s, 3 * window_s);
    last = workload.Run({Purpose::kWarmUp, 0, window_s, last.mean_debt_bytes});
  }
  // Without a wait, the last warm-up was one of the caches, and does not count.
  const bool waited = last.waited;
  double rates = waited ? last.ops_per_sec : 0;
  int windows = 0;
  do {
    last = workload.Run({Purpose::kCapacity, 0, window_s, last.mean_debt_bytes});
    rates += last.ops_per_sec;
  } while (++windows < kWindowsInATrial && (waited || last.waited));
  const double usable_share = waited || last.waited ? kUsableShareOfCompaction : 1;
  return {usable_share * rates / (windows + waited), last.mean_debt_bytes, windows * window_s};
}

// The rates that passed a trial, and the lowest that failed. The search starts at the top, where the debt is as high
// as it will be for ever, and takes ever larger steps down.
class Bracket {
 public:
  Bracket(double capacity, double precision)
      : precision_(precision), failed_(capacity * std::sqrt(precision)), step_(precision) {}

  double Next() const {
    if (passed_.empty()) return failed_ / step_;
    const double highest = *passed_.rbegin();
    return IsLastStep(highest) ? highest : std::sqrt(highest * failed_);
  }

  // If this rate passes, it is the answer.
  bool IsLastStep(double rate) const { return (rate + 1) * precision_ >= failed_; }

  void Passed(double rate) { passed_.insert(rate); }

  void Failed(double rate) {
    const bool nearly_held = passed_.erase(rate) > 0;
    failed_ = rate;
    failures_in_a_row_ = nearly_held ? 1 : failures_in_a_row_ + 1;
    step_ = failures_in_a_row_ > 1 ? std::min(step_ * step_, kLargestStep) : precision_;
  }

 private:
  static constexpr double kLargestStep = 2;

  double precision_;
  double failed_;
  double step_;
  int failures_in_a_row_ = 0;
  std::set<double> passed_;
};

// 0 if no rate holds.
double Search(Workload& workload, const Capacity& capacity, double precision) {
  Bracket bracket(capacity.ops_per_sec, precision);
  const double lowest = std::max(1.0, kLowestShareOfCapacity * capacity.ops_per_sec);
  for (double rate = std::floor(bracket.Next()); rate >= lowest; rate = std::floor(bracket.Next())) {
    const bool confirms = bracket.IsLastStep(rate);
    const Purpose purpose = confirms ? Purpose::kHold : Purpose::kTrial;
    const double hold_s = std::clamp(workload.SecondsToFlush(kFlushesInAHold, rate), kTrialsInAHold * capacity.trial_s,
                                     kLongestHold * capacity.trial_s);
    const double duration_s = confirms ? hold_s : capacity.trial_s;
    if (workload.Run({purpose, rate, duration_s, capacity.debt_bytes}).verdict != Verdict::kHolds) {
      bracket.Failed(rate);
    } else if (confirms) {
      return rate;
    } else {
      bracket.Passed(rate);
    }
  }
  return 0;
}

}  // namespace

void FindSustainedRate(const Settings& settings, Workload& workload) {
  const double duration_s = Seconds(settings.duration);
  workload.Run({Purpose::kBurst, 0, duration_s});
  const Capacity capacity = MeasureCapacity(workload, duration_s);
  const double rate = Search(workload, capacity, settings.p99_limit > 0 ? kPrecisionWithALimit : kPrecision);
  if (settings.p99_limit > 0 && rate > 0) {
    for (const double share : kSharesOfTheCurve) {
      workload.Run({Purpose::kTrial, std::ceil(share * rate), duration_s, capacity.debt_bytes});
    }
  }
  Record("sustained").Number("ops_per_sec", rate).Number("trial_s", capacity.trial_s).Print();
}

}  // namespace paced
