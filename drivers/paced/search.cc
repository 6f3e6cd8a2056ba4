#include "search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace paced {
namespace {

// Near the limit of compaction, a rate passes and fails by chance over a range as wide as the first.
constexpr double kPrecision = 1.1, kPrecisionWithALimit = 1.05;
constexpr double kTrialsInAHold = 3;
// With this many flushes, level 0 can fill up to a stall from any state.
constexpr double kFlushesInATrial = 20;
constexpr int kMostWindows = 4;
constexpr double kLowestShareOfCapacity = 0.01;
constexpr double kSharesOfTheCurve[] = {0.75, 0.5, 0.25};

// No rate above it can last, however well a trial goes.
struct Capacity {
  double ops_per_sec;
  double debt_bytes;
  double trial_s;
};

// The clients send all they can, but wait while the debt is high. The warm-up lasts until the debt stops growing.
Capacity MeasureCapacity(Workload& workload, double duration_s) {
  Outcome last = workload.Run({Purpose::kWarmUp, 0, duration_s});
  for (int more = 0; more < kMostWindows && last.verdict == Verdict::kDebtGrew; ++more) {
    last = workload.Run({Purpose::kWarmUp, 0, duration_s, last.mean_debt_bytes});
  }
  // Where compaction sets the rate, a window that is shorter than its cycle proves nothing.
  const bool waited = last.waited;
  std::vector<double> rates;
  if (waited) rates.push_back(last.ops_per_sec);  // Otherwise the last warm-up was that of the caches.
  double flushes = 0, windows = 0;
  do {
    last = workload.Run({Purpose::kCapacity, 0, duration_s, last.mean_debt_bytes});
    rates.push_back(last.ops_per_sec);
    flushes += last.flushes;
  } while (++windows < kMostWindows && (waited || last.waited) && flushes < kFlushesInATrial);
  const double mean_rate = std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(rates.size());
  return {mean_rate, last.mean_debt_bytes, duration_s * windows};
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
    const double duration_s = capacity.trial_s * (confirms ? kTrialsInAHold : 1);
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
