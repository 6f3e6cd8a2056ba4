#pragma once

#include <deque>

#include "database.h"
#include "settings.h"
#include "usage.h"
#include "verdict.h"

namespace paced {

// Prints what happened since it last did, so that the "second" records of a workload add up to the whole.
class SecondsLog {
 public:
  SecondsLog(const std::deque<Tally>& tallies, const Settings& settings, DebtWatch& watch);

  void Print(Nanos elapsed);

  const Totals& totals() const { return totals_; }
  const History& history() const { return history_; }

 private:
  const std::deque<Tally>& tallies_;
  const Settings& settings_;
  DebtWatch& watch_;
  Nanos elapsed_ = 0;
  Totals totals_;
  Usage usage_;
  History history_;
};

}  // namespace paced
