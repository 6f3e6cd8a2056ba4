#include "usage.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cinttypes>
#include <cstdio>

namespace paced {
namespace {

constexpr uint64_t kSectorBytes = 512;

double CpuSeconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

std::optional<Usage::Device> DeviceUnder(const std::string& path) {
  struct stat info;
  if (stat(path.c_str(), &info) != 0) return std::nullopt;
  const auto number = std::to_string(major(info.st_dev)) + ":" + std::to_string(minor(info.st_dev));
  FILE* const file = std::fopen(("/sys/dev/block/" + number + "/stat").c_str(), "r");
  if (file == nullptr) return std::nullopt;
  uint64_t reads, sectors_read, writes, sectors_written;
  const int fields = std::fscanf(file, "%" SCNu64 " %*s %" SCNu64 " %*s %" SCNu64 " %*s %" SCNu64, &reads,
                                 &sectors_read, &writes, &sectors_written);
  std::fclose(file);
  if (fields != 4) return std::nullopt;
  return Usage::Device{reads, sectors_read * kSectorBytes, writes, sectors_written * kSectorBytes};
}

}  // namespace

Usage Usage::Sample(const std::string& path) {
  rusage process{};
  getrusage(RUSAGE_SELF, &process);
  return {CpuSeconds(process.ru_utime), CpuSeconds(process.ru_stime),
          static_cast<uint64_t>(process.ru_inblock) * kSectorBytes, DeviceUnder(path)};
}

void Usage::WriteChangeSince(const Usage& earlier, Record& record) const {
  record.Number("user_cpu_s", user_cpu_s - earlier.user_cpu_s)
      .Number("kernel_cpu_s", kernel_cpu_s - earlier.kernel_cpu_s)
      .Count("process_read_bytes", process_read_bytes - earlier.process_read_bytes);
  if (!device || !earlier.device) return;
  record.Count("device_reads", device->reads - earlier.device->reads)
      .Count("device_read_bytes", device->read_bytes - earlier.device->read_bytes)
      .Count("device_writes", device->writes - earlier.device->writes)
      .Count("device_written_bytes", device->written_bytes - earlier.device->written_bytes);
}

}  // namespace paced
