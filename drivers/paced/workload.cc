#include "workload.h"

#include <numeric>

#include "crew.h"
#include "failure.h"
#include "seconds_log.h"

namespace paced {
namespace {

constexpr double kReachedShare = 0.99;
constexpr double kMemtableBytesOfAnEntry = 24;  // for its sequence number and its links
const Nanos kProgramStart = Now();

// By Purpose.
constexpr struct {
  const char* name;
  Gate::AtHighDebt at_high_debt;
  bool is_on_trial;
} kPurposes[] = {
    {"asked", Gate::AtHighDebt::kGoOn, false},   {"burst", Gate::AtHighDebt::kCallOff, false},
    {"warm-up", Gate::AtHighDebt::kWait, false}, {"capacity", Gate::AtHighDebt::kWait, false},
    {"trial", Gate::AtHighDebt::kGoOn, true},    {"hold", Gate::AtHighDebt::kGoOn, true},
};

void TellUser(const Task& task, double ops_per_sec, Nanos response_p99, Verdict verdict) {
  std::fprintf(stderr, "%.0f ops/s, response-time p99 %.3f ms", ops_per_sec, Seconds(response_p99) * 1e3);
  if (task.target_ops_per_sec > 0) {
    std::fprintf(stderr, ", target %.0f: %s", task.target_ops_per_sec, kVerdictNames[static_cast<int>(verdict)]);
  }
  std::fputc('\n', stderr);
}

void RequireNoFault(const Totals& totals) {
  if (totals.Faults() == 0) return;
  Fail("the run is invalid: " + std::to_string(totals.misses) + " misses, " + std::to_string(totals.failures) +
       " failures, " + std::to_string(totals.corrupt) + " corrupt values");
}

}  // namespace

Workload::Workload(const Settings& settings, Database& database, Instances& instances)
    : settings_(settings), database_(database), instances_(instances) {
  for (uint64_t thread = 0; thread < settings.threads; ++thread) {
    if (thread == 0 || !settings.key_format.is_shared()) key_sets_.emplace_back(settings, thread);
    clients_.emplace_back(settings, database, key_sets_.back(), thread);
  }
}

double Workload::SecondsToFlush(double flushes, double ops_per_sec) const {
  double bytes_of_a_request = 0;
  for (const auto& [operation, share] : settings_.mix.parts) {
    if (!operation.writes) continue;
    const double entries = operation.is_batched() ? static_cast<double>(settings_.batch_size) : 1;
    const double value_bytes = operation.target == Target::kOldestKey ? 0 : settings_.value_size.Mean();
    const auto key_bytes = static_cast<double>(settings_.key_format.most_bytes());
    bytes_of_a_request += share * entries * (key_bytes + value_bytes + kMemtableBytesOfAnEntry);
  }
  if (bytes_of_a_request == 0) return 0;
  return flushes * database_.debt().flush_bytes() / (bytes_of_a_request * std::max(ops_per_sec, 1.0));
}

Outcome Workload::Run(const Task& task) {
  const auto& purpose = kPurposes[static_cast<int>(task.purpose)];
  const uint64_t threads = settings_.threads;
  const Nanos duration = std::llround(task.duration_s * kSecond);
  const uint64_t filter_bytes = database_.FilterBytes();
  if (purpose.is_on_trial) database_.WaitWhileDebtIsHigh();
  instances_.Meet();
  Record("workload")
      .Number("began_s", Seconds(Now() - kProgramStart))
      .Text("purpose", purpose.name)
      .Number("target_ops_per_sec", task.target_ops_per_sec)
      .Count("cache_bytes", database_.CacheBytes())
      .Count("filter_bytes", filter_bytes)
      .Print();
  std::deque<Tally> tallies;
  while (tallies.size() < threads) tallies.emplace_back(settings_.mix);
  std::vector<uint64_t> unsent_by(threads);
  SecondsLog log(tallies, settings_, database_.debt());
  Gate gate(purpose.at_high_debt, database_.debt(), instances_);

  // The first request is due when every thread has had time to start.
  const Nanos start = Now() + 20 * kMillisecond + static_cast<Nanos>(threads) * 200 * kMicrosecond;
  const auto send = [&](uint64_t thread) {
    Schedule schedule(start, duration, task.target_ops_per_sec, thread, threads);
    if (task.most_requests > 0) schedule.Limit((task.most_requests + threads - 1 - thread) / threads);
    if (purpose.is_on_trial) schedule.SendAll();
    unsent_by[thread] = clients_[thread].Run(schedule, gate, tallies[thread]);
  };
  const Judge judge{task.target_ops_per_sec, task.duration_s, settings_.p99_limit, task.bearable_debt_bytes,
                    static_cast<double>(database_.debt().cycle_bytes())};
  Verdict verdict = Verdict::kHolds;
  const auto each_second = [&] {
    database_.RequireNoBackgroundError();
    // The last second is printed below, with the stragglers, and not as a sliver after it.
    const Nanos elapsed = Now() - start;
    if (elapsed <= kSecond / 2 || std::abs(elapsed - duration) <= kSecond / 2) return;
    log.Print(elapsed);
    if (!purpose.is_on_trial || instances_.called_off()) return;
    verdict = judge.SoFar(log.totals(), log.history());
    if (verdict != Verdict::kHolds) instances_.CallOff();
  };
  const Nanos ran = RunCrew(threads, start, send, each_second) - start;
  const bool called_off = instances_.called_off();
  const Nanos elapsed = std::max(ran, called_off || task.most_requests > 0 ? kMillisecond : duration);
  log.Print(elapsed);
  database_.RequireNoBackgroundError();

  const uint64_t unsent = std::accumulate(unsent_by.begin(), unsent_by.end(), uint64_t{0});
  const double ops_per_sec = static_cast<double>(log.totals().Requests()) / Seconds(elapsed);
  if (!called_off) verdict = judge.AtTheEnd(log.totals(), log.history());
  const bool met_target = unsent == 0 && ops_per_sec >= kReachedShare * task.target_ops_per_sec;
  const bool kept_up = purpose.is_on_trial ? judge.KeptUp(log.history()) : met_target;
  const bool reached = task.target_ops_per_sec > 0 && kept_up;
  const Outcome outcome{
      static_cast<Verdict>(instances_.Highest(static_cast<int>(verdict))),
      instances_.Mean(ops_per_sec),
      instances_.Mean(log.history().MeanDebtBytes()),
      instances_.Highest(gate.waited()) > 0,
  };
  const Nanos response_p99 = log.totals().ResponsePercentile(99);
  Record("finished")
      .Number("ops_per_sec", ops_per_sec)
      .Flag("reached", reached)
      .Count("unsent", unsent)
      .Count("response_p99_ns", response_p99)
      .Count("file_bytes", database_.FileBytes())
      .Text("verdict", kVerdictNames[static_cast<int>(outcome.verdict)])
      .Flag("waited", outcome.waited)
      .Print();
  RequireNoFault(log.totals());
  TellUser(task, ops_per_sec, response_p99, outcome.verdict);
  return outcome;
}

}  // namespace paced
