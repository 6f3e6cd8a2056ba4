#include "usage.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace paced {
namespace {

constexpr uint64_t kSectorBytes = 512;

double CpuSeconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

// Before Linux 6.2, only the hidden paths of a multipath NVMe namespace, such as nvme0c0n1, count its I/O.
std::vector<std::string> CountingFolders(const std::string& device) {
  char real[PATH_MAX];
  if (realpath(device.c_str(), real) == nullptr) return {};
  unsigned subsystem, space;
  char rest;
  if (std::sscanf(std::strrchr(real, '/'), "/nvme%un%u%c", &subsystem, &space, &rest) != 2) return {device};
  const auto pattern = "/sys/class/block/nvme" + std::to_string(subsystem) + "c*n" + std::to_string(space);
  glob_t found{};
  std::vector<std::string> folders{device};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) folders.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return folders;
}

std::optional<Usage::Device> DeviceUnder(const std::string& path) {
  struct stat info;
  if (stat(path.c_str(), &info) != 0) return std::nullopt;
  const auto number = std::to_string(major(info.st_dev)) + ":" + std::to_string(minor(info.st_dev));
  Usage::Device total{};
  for (const auto& folder : CountingFolders("/sys/dev/block/" + number)) {
    FILE* const file = std::fopen((folder + "/stat").c_str(), "r");
    if (file == nullptr) return std::nullopt;
    uint64_t reads, sectors_read, writes, sectors_written;
    const int fields = std::fscanf(file, "%" SCNu64 " %*s %" SCNu64 " %*s %" SCNu64 " %*s %" SCNu64, &reads,
                                   &sectors_read, &writes, &sectors_written);
    std::fclose(file);
    if (fields != 4) return std::nullopt;
    total.reads += reads;
    total.read_bytes += sectors_read * kSectorBytes;
    total.writes += writes;
    total.written_bytes += sectors_written * kSectorBytes;
  }
  // Mounting the filesystem has read the device, so one that shows no read since boot keeps no count.
  if (total.reads == 0) return std::nullopt;
  return total;
}

// As when a path to the device goes away, or a counter wraps.
bool WentBack(const Usage::Device& now, const Usage::Device& earlier) {
  return now.reads < earlier.reads || now.read_bytes < earlier.read_bytes || now.writes < earlier.writes ||
         now.written_bytes < earlier.written_bytes;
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
  if (!device || !earlier.device || WentBack(*device, *earlier.device)) return;
  record.Count("device_reads", device->reads - earlier.device->reads)
      .Count("device_read_bytes", device->read_bytes - earlier.device->read_bytes)
      .Count("device_writes", device->writes - earlier.device->writes)
      .Count("device_written_bytes", device->written_bytes - earlier.device->written_bytes);
}

}  // namespace paced
