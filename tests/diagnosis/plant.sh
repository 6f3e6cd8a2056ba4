#!/bin/sh
# A command prefix that runs a step under the limits that its environment names. bed.py sets the other variables.
set -eu

limit() { # CONTROLLER FILE VALUE
    group=$(printenv "GROUP_OF_$1")
    echo "$3" > "$group/$2"
    echo $$ > "$group/cgroup.procs"
}

if [ -n "${CPU_PERCENT:-}" ]; then limit cpu cpu.cfs_quota_us $((CPU_PERCENT * 1000)); fi
if [ -n "${MEMORY_MIB:-}" ]; then
    # The pages that the load cached belong to no limit.
    sync -f "$MOUNT"
    find "$MOUNT" -name '*.sst' -exec sh -c 'for file; do dd if="$file" iflag=nocache count=0 status=none; done' sh {} +
    limit memory memory.limit_in_bytes $((MEMORY_MIB << 20))
fi

# The kernel writes dirty pages back from the root cgroup, so the limits of the test's own loop device are set there.
throttle() { echo "$DEVICE $2" > "/sys/fs/cgroup/blkio/blkio.throttle.$1_device"; }
release() { for kind in read_iops read_bps write_iops write_bps; do throttle $kind 0; done; }
trap release EXIT
sync -f "$MOUNT"
throttle read_iops "${READS_PER_SEC:-0}"
throttle read_bps $((${READ_MIB_PER_SEC:-0} << 20))
throttle write_iops "${WRITES_PER_SEC:-0}"
throttle write_bps $((${WRITE_MIB_PER_SEC:-0} << 20))
echo $((${DIRTY_MIB:-0} ? 1 : 0)) > "/sys/class/bdi/$DEVICE/strict_limit"
if [ -n "${DIRTY_MIB:-}" ]; then
    echo $((DIRTY_MIB << 20)) > "/sys/class/bdi/$DEVICE/max_bytes"
else
    echo 100 > "/sys/class/bdi/$DEVICE/max_ratio"
fi
"$@"
