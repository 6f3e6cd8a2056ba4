#include "curve.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace paced {
namespace {

constexpr double kSharesOfCapacity[] = {0.1, 0.25, 0.5, 0.7, 0.85, 1.0};
constexpr double kRaise = 1.25;
constexpr int kMaxRaises = 4;
constexpr int kMaxHalvings = 4;
constexpr double kCloseEnough = 1.03;

// The highest rate that held the limit, and the rates that did not.
class Bracket {
 public:
  Bracket(Workload& workload, Nanos p99_limit) : workload_(workload), p99_limit_(p99_limit) {}

  void Try(double ops_per_sec) {
    const double rate = std::max(std::round(ops_per_sec), 1.0);
    const Outcome outcome = workload_.Run(rate);
    if (outcome.reached && outcome.response_p99 <= p99_limit_) {
      held_ = std::max(held_, rate);
    } else {
      broken_.insert(rate);
    }
  }

  double held() const { return held_; }
  // The next higher rate that was tried, or 0 if there is none.
  double broken() const {
    const auto above = broken_.upper_bound(held_);
    return above == broken_.end() ? 0 : *above;
  }

 private:
  Workload& workload_;
  Nanos p99_limit_;
  double held_ = 0;
  std::set<double> broken_;
};

}  // namespace

void SweepLoadCurve(Workload& workload, Nanos p99_limit) {
  const double capacity = workload.Run(0).ops_per_sec;
  Bracket bracket(workload, p99_limit);
  for (const double share : kSharesOfCapacity) bracket.Try(share * capacity);
  for (int raises = 0; raises < kMaxRaises && bracket.broken() == 0; ++raises) bracket.Try(kRaise * bracket.held());
  for (int halvings = 0; halvings < kMaxHalvings && bracket.broken() > kCloseEnough * bracket.held(); ++halvings) {
    bracket.Try((bracket.held() + bracket.broken()) / 2);
  }
}

}  // namespace paced
