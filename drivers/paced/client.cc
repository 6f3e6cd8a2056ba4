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
      writes_owed_(random_.Fraction()) {
  write_options_.disableWAL = !settings.wal;
}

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
  if (operation.writes) return Write(operation, tally);
  if (operation.target == Target::kRange) return Scan(tally);
  if (operation.target == Target::kSeveralKeys) return ReadSeveral(tally);
  if (operation.target == Target::kAbsentKey) return ReadAbsent(tally);
  return Read(tally);
}

Client::Timing Client::Read(Tally& tally) {
  const Chosen chosen = ExistingKey();
  rocksdb::PinnableSlice value(&read_buffers_[0]);

  const Nanos sent = Now();
  const auto status = database_.Get(chosen.key.text(), &value);
  const Nanos answered = Now();

  CheckGet(chosen, status, value, tally);
  return {sent, answered};
}

Client::Timing Client::ReadAbsent(Tally& tally) {
  const Key key = ExistingKey().key.AbsentNeighbour();
  rocksdb::PinnableSlice value(&read_buffers_[0]);

  const Nanos sent = Now();
  const auto status = database_.Get(key.text(), &value);
  const Nanos answered = Now();

  if (status.ok()) {
    CountFault(tally.corrupt, key, "a key was found that the driver never wrote");
  } else if (!status.IsNotFound()) {
    CountFault(tally.failures, key, "the read failed: " + status.ToString());
  }
  return {sent, answered};
}

Client::Timing Client::ReadSeveral(Tally& tally) {
  chosen_.clear();
  while (chosen_.size() < settings_.multiget_keys) chosen_.push_back(ExistingKey());
  std::vector<rocksdb::Slice> keys;
  for (const Chosen& chosen : chosen_) keys.emplace_back(chosen.key.text().data(), chosen.key.text().size());
  std::vector<rocksdb::PinnableSlice> values(keys.size());
  std::vector<rocksdb::Status> statuses(keys.size());

  const Nanos sent = Now();
  database_.MultiGet(keys, values, statuses);
  const Nanos answered = Now();

  for (size_t at = 0; at < keys.size(); ++at) CheckGet(chosen_[at], statuses[at], values[at], tally);
  return {sent, answered};
}

uint64_t Client::AddToBatch(Target target) {
  if (target == Target::kOldestKey) {
    chosen_.push_back(KeyAt(keys_.RetireOldest(random_)));
    const std::string_view key = chosen_.back().key.text();
    batch_.Delete({key.data(), key.size()});
    return 0;
  }
  const bool is_new = target == Target::kNewKey;
  chosen_.push_back(is_new ? KeyAt(keys_.Reserve()) : ExistingKey());
  const Key& key = chosen_.back().key;
  value_.resize(settings_.ValueBytes(key));
  FillValue(key, is_new ? settings_.seed : random_.Next(), settings_.compression_ratio, value_);
  batch_.Put({key.text().data(), key.text().size()}, value_);
  return value_.size();
}

Client::Timing Client::Write(const Operation& operation, Tally& tally) {
  chosen_.clear();
  batch_.Clear();
  uint64_t value_bytes = 0;
  const uint64_t size = operation.is_batched() ? settings_.batch_size : 1;
  while (chosen_.size() < size) value_bytes += AddToBatch(operation.target);
  const Chosen& first = chosen_.front();
  syncs_owed_ += settings_.sync_share;
  write_options_.sync = syncs_owed_ >= 1;
  if (write_options_.sync) syncs_owed_ -= 1;
  rocksdb::PinnableSlice old_values[kMostGets] = {rocksdb::PinnableSlice(&read_buffers_[0]),
                                                  rocksdb::PinnableSlice(&read_buffers_[1])};
  rocksdb::Status found[kMostGets];

  const Nanos sent = Now();
  for (int get = 0; get < operation.gets; ++get) found[get] = database_.Get(first.key.text(), &old_values[get]);
  const auto status = database_.Write(write_options_, batch_);
  const Nanos answered = Now();

  for (int get = 0; get < operation.gets; ++get) CheckGet(first, found[get], old_values[get], tally);
  if (!status.ok()) {
    CountFault(tally.failures, first.key, "the write failed: " + status.ToString());
    refused_ = true;
    return {sent, answered};
  }
  tally.written_bytes.Add(value_bytes);
  if (operation.target == Target::kNewKey) {
    for (const Chosen& chosen : chosen_) keys_.Confirm(chosen.index);
  }
  return {sent, answered};
}

Client::Timing Client::Scan(Tally& tally) {
  const auto [index, start] = ExistingKey();
  const uint64_t length = settings_.scan_length.Draw(random_);

  const Nanos sent = Now();
  const auto status = database_.Scan(start.text(), length, rows_);
  const Nanos answered = Now();

  tally.scanned_rows.Add(rows_.size());
  if (!status.ok()) {
    CountFault(tally.failures, start, "the scan failed: " + status.ToString());
  } else if ((rows_.size() == 0 || rows_.key(0) != start.text()) && !keys_.IsRetired(index)) {
    CountFault(tally.misses, start, "the key is missing");
  }
  for (size_t row = 0; row < rows_.size(); ++row) {
    tally.read_bytes.Add(rows_.value(row).size());
    if (!settings_.verify) continue;
    if (const auto key = settings_.key_format.Parse(rows_.key(row))) {
      CheckValue(*key, rows_.value(row), tally);
    } else {
      CountFault(tally.corrupt, start, "a scan from here found a key that the driver never wrote");
    }
  }
  return {sent, answered};
}

// Another thread may have deleted the key since it was chosen.
void Client::CheckGet(const Chosen& chosen, const rocksdb::Status& status, const rocksdb::Slice& value,
                      Tally& tally) const {
  const Key& key = chosen.key;
  if (status.ok()) {
    tally.read_bytes.Add(value.size());
    if (settings_.verify) CheckValue(key, {value.data(), value.size()}, tally);
  } else if (status.IsNotFound()) {
    if (!keys_.IsRetired(chosen.index)) CountFault(tally.misses, key, "the key is missing");
  } else {
    CountFault(tally.failures, key, "the read failed: " + status.ToString());
  }
}

void Client::CheckValue(const Key& key, std::string_view value, Tally& tally) const {
  if (!IsIntact(key, value, settings_.ValueBytes(key))) CountFault(tally.corrupt, key, "the value is corrupt");
}

}  // namespace paced
