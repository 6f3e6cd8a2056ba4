#include "seconds_log.h"

namespace paced {

SecondsLog::SecondsLog(const std::deque<Tally>& tallies, const Settings& settings, DebtWatch& watch)
    : tallies_(tallies), settings_(settings), watch_(watch), totals_(settings.mix), usage_(Usage::Sample(settings.db)) {
  watch_.Take();
}

void SecondsLog::Print(Nanos elapsed) {
  Totals totals(settings_.mix);
  for (const auto& tally : tallies_) totals.Add(tally);
  const Usage usage = Usage::Sample(settings_.db);
  const Debt debt = watch_.Take();

  Record record("second");
  record.Number("elapsed_s", Seconds(elapsed));
  usage.WriteChangeSince(usage_, record);
  record.Count("debt_bytes", debt.bytes).Count("level0_files", debt.level0_files);
  record.Count("stalls", debt.stalls).Count("flushes", debt.flushes);
  const Totals change = totals.Since(totals_);
  change.WriteTo(record);
  record.Print();
  const double ops_per_sec = static_cast<double>(change.Requests()) / Seconds(std::max<Nanos>(elapsed - elapsed_, 1));
  std::fprintf(stderr, "second %.0f: %.0f ops/s\n", Seconds(elapsed), ops_per_sec);
  elapsed_ = elapsed;
  totals_ = std::move(totals);
  usage_ = usage;
  history_.Add(Seconds(elapsed), totals_.Requests(), debt);
}

}  // namespace paced
