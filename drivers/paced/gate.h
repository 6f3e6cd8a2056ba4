#pragma once

#include "debt.h"
#include "instances.h"
#include "schedule.h"

namespace paced {

// Each request of a workload passes it. All threads share one.
class Gate {
 public:
  enum class AtHighDebt { kGoOn, kWait, kCallOff };

  Gate(AtHighDebt rule, const DebtWatch& debt, Instances& instances)
      : rule_(rule), debt_(debt), instances_(instances) {}

  // False if the request is not to be sent any more.
  bool Pass(const Schedule& schedule) {
    if (rule_ == AtHighDebt::kCallOff && debt_.fell_behind()) instances_.CallOff();
    while (rule_ == AtHighDebt::kWait && debt_.high()) {
      waited_ = true;
      if (Now() >= schedule.end()) return false;
      SleepUntil(Now() + 5 * kMillisecond);
    }
    return !instances_.called_off();
  }

  bool waited() const { return waited_; }

 private:
  const AtHighDebt rule_;
  const DebtWatch& debt_;
  Instances& instances_;
  std::atomic<bool> waited_{false};
};

}  // namespace paced
