# Debian and Ubuntu. `PackageFamily` in rockslab/build/packages.py explains the keys.
refresh: [apt-get, update]
install: [apt-get, install, -y, --no-install-recommends, --no-remove]
# Without these, a package may ask a question, and Ubuntu restarts services after an installation.
env: {DEBIAN_FRONTEND: noninteractive, NEEDRESTART_SUSPEND: "yes"}
busy: Could not get lock|lock was locked by another process

packages:
  awk: mawk
  db_bench: rocksdb-tools
  find: findutils
  fio: fio
  fio-libaio: fio
  g++: g++
  gflags: libgflags-dev
  gzip: gzip
  jdk: default-jdk-headless
  jemalloc: libjemalloc-dev
  librocksdb: librocksdb-dev
  liburing: liburing-dev
  lz4: liblz4-dev
  make: make
  maven: maven
  mdadm: mdadm
  mkfs.ext4: e2fsprogs
  mkfs.xfs: xfsprogs
  numactl: numactl
  nvme-cli: nvme-cli
  perf: linux-perf
  python: python3
  smartmontools: smartmontools
  snappy: libsnappy-dev
  tar: tar
  tcmalloc: libgoogle-perftools-dev
  util-linux: util-linux
  zlib: zlib1g-dev
  zstd: libzstd-dev

services:
  smartmontools: smartmontools.service

rules:
  - reason: Ubuntu packages perf for each kernel.
    distributions: [Ubuntu]
    needed_for: [perf]
    packages: {perf: linux-tools-generic}
    advice: On a kernel other than the newest generic kernel, perf needs the package linux-tools-$(uname -r).
