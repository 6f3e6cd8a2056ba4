#include "client.h"

#include <sys/prctl.h>

#include "value.h"

namespace paced {
namespace {

// Each thread names the first fault of each kind; the rest are only counted.
void CountFault(Counter& counter, const Key& key, const std::string& what) {
  if (counter.count() == 0) Record("fault").Text("key", key.text()).Text("message", what).Print();
  counter.Increment();
}

}  // namespace

Client::Client(const Settings& settings, Database& database, uint64_t thread)
    : settings_(settings),
      database_(database),
      thread_(thread),
      keys_(settings.KeysOf(thread)),
      random_(~settings.seed, thread),
      zipfian_(keys_, settings.zipf_exponent),
      writes_owed_(random_.Fraction()),
      value_(settings.value_bytes, '\0') {}

uint64_t Client::Run(const Schedule& schedule, Tally& tally) {
  prctl(PR_SET_TIMERSLACK, 1UL);  // or the kernel may add 50 µs to every sleep
  uint64_t sent = 0;
  for (Nanos now = WaitUntil(schedule.start()); !refused_ && schedule.HasMore(sent, now); ++sent) {
    const auto due = schedule.paced() ? std::optional(schedule.Due(sent)) : std::nullopt;
    if (due && *due > now) WaitUntil(*due);
    now = NextIsWrite() ? Write(due, tally) : Read(due, tally);
  }
  return schedule.Unsent(sent);
}

// A running debt keeps the share exact, which dice would not in a short run.
bool Client::NextIsWrite() {
  writes_owed_ += settings_.write_share;
  if (writes_owed_ < 1) return false;
  writes_owed_ -= 1;
  return true;
}

Nanos Client::WaitUntil(Nanos due) const {
  Nanos now = Now();
  if (due - now > settings_.spin) SleepUntil(due - settings_.spin);
  while (now < due) now = Now();
  return now;
}

Nanos Client::Read(std::optional<Nanos> due, Tally& tally) {
  const Key key(thread_, settings_.zipfian ? zipfian_.Draw(random_) : random_.Below(keys_));
  rocksdb::PinnableSlice value(&read_buffer_);

  const Nanos sent = Now();
  const auto status = database_.Get(key.text(), &value);
  const Nanos answered = Now();

  tally.reads.Record(due.value_or(sent), sent, answered);
  if (status.IsNotFound()) {
    CountFault(tally.misses, key, "the key is missing");
  } else if (!status.ok()) {
    CountFault(tally.failures, key, "the read failed: " + status.ToString());
  } else if (settings_.verify && !IsIntact(key, {value.data(), value.size()}, settings_.value_bytes)) {
    CountFault(tally.corrupt, key, "the value is corrupt");
  }
  return answered;
}

Nanos Client::Write(std::optional<Nanos> due, Tally& tally) {
  const Key key(thread_, keys_);
  FillValue(key, settings_.seed, value_);

  const Nanos sent = Now();
  const auto status = database_.Put(write_options_, key.text(), value_);
  const Nanos answered = Now();

  tally.writes.Record(due.value_or(sent), sent, answered);
  if (status.ok()) {
    ++keys_;
  } else {
    CountFault(tally.failures, key, "the write failed: " + status.ToString());
    refused_ = true;
  }
  return answered;
}

}  // namespace paced
