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

Client::Client(const Settings& settings, Database& database, KeySet& keys, uint64_t thread)
    : settings_(settings),
      database_(database),
      keys_(keys),
      random_(~settings.seed, thread),
      chooser_(settings.distribution, settings.zipf_exponent, keys.loaded()),
      writes_owed_(random_.Fraction()) {}

uint64_t Client::Run(const Schedule& schedule, Gate& gate, Tally& tally) {
  prctl(PR_SET_TIMERSLACK, 1UL);  // or the kernel may add 50 µs to every sleep
  uint64_t sent = 0;
  for (Nanos now = WaitUntil(schedule.start()); !refused_ && schedule.HasMore(sent, now); ++sent) {
    const auto due = schedule.paced() ? std::optional(schedule.Due(sent)) : std::nullopt;
    if (due && *due > now) WaitUntil(*due);
    if (!gate.Pass(schedule)) break;
    const size_t part = NextPartOfMix();
    const Timing timing = Send(settings_.mix.parts[part].thing, tally);
    // A request that has no due time is due when it is sent.
    tally.latencies[part].Record(due.value_or(timing.sent), timing.sent, timing.answered);
    now = timing.answered;
  }
  return schedule.Unsent(sent);
}

// --mix draws each operation at random, as YCSB does. --write_percent keeps its share exact with a running debt:
// what is left of the debt is below the share just when a write was owed.
size_t Client::NextPartOfMix() {
  if (!settings_.mix_text.empty()) return settings_.mix.IndexAt(random_.Fraction());
  writes_owed_ += settings_.write_share;
  if (writes_owed_ >= 1) writes_owed_ -= 1;
  return settings_.mix.IndexAt(writes_owed_);
}

Nanos Client::WaitUntil(Nanos due) const {
  Nanos now = Now();
  if (due - now > settings_.spin) SleepUntil(due - settings_.spin);
  while (now < due) now = Now();
  return now;
}

Client::Timing Client::Send(const Operation& operation, Tally& tally) {
  if (operation.target == Target::kRange) return Scan(tally);
  if (!operation.puts) return Read(tally);
  if (operation.target == Target::kExistingKey) {
    const Key key = ExistingKey();
    return Write(key, operation.gets, random_.Next(), tally);
  }
  const uint64_t index = keys_.Reserve();
  const Timing timing = Write(keys_.At(index), operation.gets, settings_.seed, tally);
  if (!refused_) keys_.Confirm(index);
  return timing;
}

Client::Timing Client::Read(Tally& tally) {
  const Key key = ExistingKey();
  rocksdb::PinnableSlice value(&read_buffers_[0]);

  const Nanos sent = Now();
  const auto status = database_.Get(key.text(), &value);
  const Nanos answered = Now();

  CheckGet(key, status, value, tally);
  return {sent, answered};
}

Client::Timing Client::Write(const Key& key, int gets, uint64_t value_seed, Tally& tally) {
  value_.resize(settings_.ValueBytes(key));
  FillValue(key, value_seed, value_);
  rocksdb::PinnableSlice old_values[kMostGets] = {rocksdb::PinnableSlice(&read_buffers_[0]),
                                                  rocksdb::PinnableSlice(&read_buffers_[1])};
  rocksdb::Status found[kMostGets];

  const Nanos sent = Now();
  for (int get = 0; get < gets; ++get) found[get] = database_.Get(key.text(), &old_values[get]);
  const auto status = database_.Put(write_options_, key.text(), value_);
  const Nanos answered = Now();

  for (int get = 0; get < gets; ++get) CheckGet(key, found[get], old_values[get], tally);
  if (status.ok()) {
    tally.written_bytes.Add(value_.size());
  } else {
    CountFault(tally.failures, key, "the write failed: " + status.ToString());
    refused_ = true;
  }
  return {sent, answered};
}

Client::Timing Client::Scan(Tally& tally) {
  const Key start = ExistingKey();
  const uint64_t length = settings_.scan_length.Draw(random_);

  const Nanos sent = Now();
  const auto status = database_.Scan(start.text(), length, rows_);
  const Nanos answered = Now();

  tally.scanned_rows.Add(rows_.size());
  if (!status.ok()) {
    CountFault(tally.failures, start, "the scan failed: " + status.ToString());
  } else if (rows_.size() == 0 || rows_.key(0) != start.text()) {
    CountFault(tally.misses, start, "the key is missing");
  }
  for (size_t row = 0; row < rows_.size(); ++row) {
    tally.read_bytes.Add(rows_.value(row).size());
    if (!settings_.verify) continue;
    if (const auto key = Key::Parse(rows_.key(row))) {
      CheckValue(*key, rows_.value(row), tally);
    } else {
      CountFault(tally.corrupt, start, "a scan from here found a key that the driver never wrote");
    }
  }
  return {sent, answered};
}

void Client::CheckGet(const Key& key, const rocksdb::Status& status, const rocksdb::Slice& value, Tally& tally) const {
  if (status.ok()) {
    tally.read_bytes.Add(value.size());
    if (settings_.verify) CheckValue(key, {value.data(), value.size()}, tally);
  } else if (status.IsNotFound()) {
    CountFault(tally.misses, key, "the key is missing");
  } else {
    CountFault(tally.failures, key, "the read failed: " + status.ToString());
  }
}

void Client::CheckValue(const Key& key, std::string_view value, Tally& tally) const {
  if (!IsIntact(key, value, settings_.ValueBytes(key))) CountFault(tally.corrupt, key, "the value is corrupt");
}

}  // namespace paced
