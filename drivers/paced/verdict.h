// Whether a rate can be held for ever.
#pragma once

#include <vector>

#include "debt.h"
#include "tally.h"

namespace paced {

// Of several reasons, and of several instances, the last in this order counts.
enum class Verdict { kHolds, kOverLimit, kDebtGrew, kNotReached, kNearAStall, kStalled };
constexpr const char* kVerdictNames[] = {"holds", "over-limit", "debt-grew", "not-reached", "near-a-stall", "stalled"};

// One workload, second by second.
class History {
 public:
  struct Moment {
    double elapsed_s;
    double requests;  // since the start
    double debt_bytes;
    double pressure;
  };

  void Add(double elapsed_s, uint64_t requests, const Debt& debt);

  const Moment& last() const { return moments_.back(); }
  std::vector<Moment> FirstThird() const { return {moments_.begin(), moments_.begin() + Third()}; }
  std::vector<Moment> LastThird() const { return {moments_.end() - Third(), moments_.end()}; }
  double MeanDebtBytes() const;
  double pressure() const { return pressure_; }
  uint64_t stalls() const { return stalls_; }

 private:
  ptrdiff_t Third() const { return static_cast<ptrdiff_t>((moments_.size() + 2) / 3); }

  std::vector<Moment> moments_;
  double pressure_ = 0;
  uint64_t stalls_ = 0;
};

// Debt and late requests both come and go. They grow only if they do not go back in all of the last third.
struct Judge {
  double target_ops_per_sec;  // 0 for an unpaced workload, of which only the debt is judged
  double duration_s;
  Nanos p99_limit;
  double bearable_debt_bytes;
  double cycle_bytes;

  // What has made a trial fail already, whatever the rest of it brings.
  Verdict SoFar(const Totals& totals, const History& history) const;
  Verdict AtTheEnd(const Totals& totals, const History& history) const;
  bool KeptUp(const History& history) const;

 private:
  double SecondsLate(const History::Moment& moment) const;
  bool DebtGrew(const History& history) const;
};

}  // namespace paced
