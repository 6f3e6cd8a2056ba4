// What the kernel says that a workload cost. The driver reads this itself, at the workload's exact bounds, so that
// nothing of the load is in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "record.h"

namespace paced {

struct Usage {
  double user_cpu_s;
  double kernel_cpu_s;
  uint64_t process_read_bytes;  // fetched from storage for this process; the page cache's hits do not count

  // Of the block device under the database, whoever asked. Overlays, btrfs, ZFS and tmpfs name no device.
  struct Device {
    uint64_t reads;
    uint64_t read_bytes;
    uint64_t writes;
    uint64_t written_bytes;
  };
  std::optional<Device> device;

  static Usage Sample(const std::string& path);
  void WriteChangeSince(const Usage& earlier, Record& record) const;
};

}  // namespace paced
