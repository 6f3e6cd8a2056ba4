#include "workload.h"

#include <numeric>

#include "crew.h"
#include "failure.h"
#include "usage.h"

namespace paced {
namespace {

constexpr double kReachedShare = 0.99;
const Nanos kProgramStart = Now();

// Prints what happened since it last did, so that the "second" records of a workload add up to the whole.
class SecondsLog {
 public:
  SecondsLog(const std::deque<Tally>& tallies, const Settings& settings)
      : tallies_(tallies), settings_(settings), totals_(settings.mix), usage_(Usage::Sample(settings.db)) {}

  void Print(Nanos elapsed) {
    Totals totals(settings_.mix);
    for (const auto& tally : tallies_) totals.Add(tally);
    const Usage usage = Usage::Sample(settings_.db);

    Record record("second");
    record.Number("elapsed_s", Seconds(elapsed));
    usage.WriteChangeSince(usage_, record);
    const Totals change = totals.Since(totals_);
    change.WriteTo(record);
    record.Print();
    const double ops_per_sec = static_cast<double>(change.Requests()) / Seconds(std::max<Nanos>(elapsed - elapsed_, 1));
    std::fprintf(stderr, "second %.0f: %.0f ops/s\n", Seconds(elapsed), ops_per_sec);
    elapsed_ = elapsed;
    totals_ = std::move(totals);
    usage_ = usage;
  }

  const Totals& totals() const { return totals_; }

 private:
  const std::deque<Tally>& tallies_;
  const Settings& settings_;
  Nanos elapsed_ = 0;
  Totals totals_;
  Usage usage_;
};

Outcome Judge(const Totals& totals, Nanos elapsed, double target_ops_per_sec, uint64_t unsent) {
  const double ops_per_sec = static_cast<double>(totals.Requests()) / Seconds(elapsed);
  return {ops_per_sec, target_ops_per_sec > 0 && unsent == 0 && ops_per_sec >= kReachedShare * target_ops_per_sec,
          totals.ResponseP99()};
}

void TellUser(const Outcome& outcome, double target_ops_per_sec) {
  std::fprintf(stderr, "%.0f ops/s, response-time p99 %.3f ms", outcome.ops_per_sec,
               Seconds(outcome.response_p99) * 1e3);
  if (target_ops_per_sec > 0) {
    std::fprintf(stderr, ": the target of %.0f was %s", target_ops_per_sec,
                 outcome.reached ? "reached" : "NOT reached");
  }
  std::fputc('\n', stderr);
}

void RequireNoFault(const Totals& totals) {
  if (totals.Faults() == 0) return;
  Fail("the run is invalid: " + std::to_string(totals.misses) + " misses, " + std::to_string(totals.failures) +
       " failures, " + std::to_string(totals.corrupt) + " corrupt values");
}

}  // namespace

Workload::Workload(const Settings& settings, Database& database) : settings_(settings), database_(database) {
  for (uint64_t thread = 0; thread < settings.threads; ++thread) {
    if (thread == 0 || !settings.ycsb_keys) key_sets_.emplace_back(settings, thread);
    clients_.emplace_back(settings, database, key_sets_.back(), thread);
  }
}

Outcome Workload::Run(double target_ops_per_sec) {
  const uint64_t threads = settings_.threads;
  Record("workload")
      .Number("began_s", Seconds(Now() - kProgramStart))
      .Number("target_ops_per_sec", target_ops_per_sec)
      .Count("cache_bytes", database_.CacheBytes())
      .Count("filter_bytes", database_.FilterBytes())
      .Print();
  std::deque<Tally> tallies;
  while (tallies.size() < threads) tallies.emplace_back(settings_.mix);
  std::vector<uint64_t> unsent_by(threads);
  SecondsLog log(tallies, settings_);

  // The first request is due when every thread has had time to start.
  const Nanos start = Now() + 20 * kMillisecond + static_cast<Nanos>(threads) * 200 * kMicrosecond;
  const auto send = [&](uint64_t thread) {
    const Schedule schedule(start, settings_.duration, target_ops_per_sec, thread, threads);
    unsent_by[thread] = clients_[thread].Run(schedule, tallies[thread]);
  };
  const auto each_second = [&] {
    // The last second is printed below, with the stragglers, and not as a sliver after it.
    const Nanos elapsed = Now() - start;
    if (elapsed > kSecond / 2 && std::abs(elapsed - settings_.duration) > kSecond / 2) log.Print(elapsed);
    database_.RequireNoBackgroundError();
  };
  const Nanos elapsed = std::max(RunCrew(threads, start, send, each_second) - start, settings_.duration);
  log.Print(elapsed);
  database_.RequireNoBackgroundError();

  const uint64_t unsent = std::accumulate(unsent_by.begin(), unsent_by.end(), uint64_t{0});
  const Outcome outcome = Judge(log.totals(), elapsed, target_ops_per_sec, unsent);
  Record("finished")
      .Number("ops_per_sec", outcome.ops_per_sec)
      .Flag("reached", outcome.reached)
      .Count("unsent", unsent)
      .Count("response_p99_ns", outcome.response_p99)
      .Count("file_bytes", database_.FileBytes())
      .Print();
  RequireNoFault(log.totals());
  TellUser(outcome, target_ops_per_sec);
  return outcome;
}

}  // namespace paced
