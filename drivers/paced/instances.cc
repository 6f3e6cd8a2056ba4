#include "instances.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <numeric>

#include "clock.h"
#include "failure.h"

namespace paced {

Instances::Instances() {
  int file = -1;
  if (const char* const place = std::getenv("ROCKSLAB_INSTANCE")) {
    const char* const path = std::getenv("ROCKSLAB_MEETING");
    uint64_t number = 0;
    const bool read = std::sscanf(place, "%" SCNu64 "/%" SCNu64, &number, &count_) == 2;
    if (!read || number < 1 || number > count_ || count_ > kMost || path == nullptr) {
      Refuse("ROCKSLAB_INSTANCE must be written as 2/8, and ROCKSLAB_MEETING must name a file");
    }
    index_ = number - 1;
    file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0 || ftruncate(file, sizeof(Shared)) != 0) Fail(std::string(path) + ": " + std::strerror(errno));
  }
  const int kind = file < 0 ? MAP_SHARED | MAP_ANONYMOUS : MAP_SHARED;
  void* const memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, kind, file, 0);
  if (memory == MAP_FAILED) Fail(std::string("the instances cannot share memory: ") + std::strerror(errno));
  shared_ = static_cast<Shared*>(memory);
}

// If an instance dies, the runner ends the others.
std::vector<double> Instances::Gather(double value) {
  ++round_;
  shared_->values[round_ % 2][index_] = value;
  shared_->rounds[index_] = round_;
  std::vector<double> values;
  for (uint64_t other = 0; other < count_; ++other) {
    while (shared_->rounds[other] < round_) SleepUntil(Now() + 2 * kMillisecond);
    values.push_back(shared_->values[round_ % 2][other]);
  }
  return values;
}

double Instances::Highest(double value) {
  const std::vector<double> values = Gather(value);
  return *std::max_element(values.begin(), values.end());
}

double Instances::Mean(double value) {
  const std::vector<double> values = Gather(value);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count_);
}

}  // namespace paced
