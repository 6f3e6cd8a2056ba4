#include "verdict.h"

#include <algorithm>

namespace paced {
namespace {

// The peaks of a longer run are higher than those of a trial. With the default triggers, this is 16 files of 20.
constexpr double kNearAStall = 0.7;
constexpr double kOnTimeShare = 0.01;
// A drive can block its writers for a moment at any rate, so only a longer delay is past making up.
constexpr double kHopelessShare = 0.1, kHopelessSeconds = 2;

double Mean(const std::vector<History::Moment>& moments, double History::Moment::*figure) {
  double sum = 0;
  for (const auto& moment : moments) sum += moment.*figure;
  return sum / static_cast<double>(moments.size());
}

// A trial can miss the peaks by chance. It cannot miss that compaction stays behind, which makes the peaks.
bool CameNearAStall(const History& history) {
  return history.pressure() >= kNearAStall || Mean(history.LastThird(), &History::Moment::pressure) >= kHighPressure;
}

}  // namespace

void History::Add(double elapsed_s, uint64_t requests, const Debt& debt) {
  moments_.push_back({elapsed_s, static_cast<double>(requests), static_cast<double>(debt.bytes), debt.pressure});
  pressure_ = std::max(pressure_, debt.pressure);
  stalls_ += debt.stalls;
}

double History::MeanDebtBytes() const { return Mean(moments_, &Moment::debt_bytes); }

double Judge::SecondsLate(const History::Moment& moment) const {
  return moment.elapsed_s - moment.requests / target_ops_per_sec;
}

bool Judge::KeptUp(const History& history) const {
  for (const auto& moment : history.LastThird()) {
    if (SecondsLate(moment) <= kOnTimeShare * duration_s) return true;
  }
  return false;
}

bool Judge::DebtGrew(const History& history) const {
  const double earlier_bytes = std::max(Mean(history.FirstThird(), &History::Moment::debt_bytes), bearable_debt_bytes);
  for (const auto& moment : history.LastThird()) {
    if (moment.debt_bytes <= earlier_bytes + cycle_bytes) return false;
  }
  return true;
}

Verdict Judge::SoFar(const Totals& totals, const History& history) const {
  if (history.stalls() > 0) return Verdict::kStalled;
  if (history.pressure() >= kNearAStall) return Verdict::kNearAStall;
  if (SecondsLate(history.last()) > std::max(kHopelessSeconds, kHopelessShare * duration_s)) {
    return Verdict::kNotReached;
  }
  // 1% of all the planned requests are this percentage of those so far.
  const double slow_percent = target_ops_per_sec * duration_s / history.last().requests;
  const bool too_many_slow = slow_percent < 100 && totals.ResponsePercentile(100 - slow_percent) > p99_limit;
  return p99_limit > 0 && too_many_slow ? Verdict::kOverLimit : Verdict::kHolds;
}

Verdict Judge::AtTheEnd(const Totals& totals, const History& history) const {
  const bool paced = target_ops_per_sec > 0;
  if (paced && history.stalls() > 0) return Verdict::kStalled;
  if (paced && CameNearAStall(history)) return Verdict::kNearAStall;
  if (paced && !KeptUp(history)) return Verdict::kNotReached;
  if (DebtGrew(history)) return Verdict::kDebtGrew;
  if (paced && p99_limit > 0 && totals.ResponsePercentile(99) > p99_limit) return Verdict::kOverLimit;
  return Verdict::kHolds;
}

}  // namespace paced
