# RHEL 8 to 10 and its rebuilds, Fedora, and Amazon Linux 2023.
# `PackageFamily` in rockslab/build/packages.py explains the keys.
# With strict=0, dnf skips a package that this release does not have. The lab then checks what is still missing.
install: [dnf, install, -y, --setopt=install_weak_deps=False, --setopt=strict=0]
# Otherwise dnf waits without a limit.
unattended: [--setopt=exit_on_lock=True]
busy: already locked by|can't create transaction lock

packages:
  awk: gawk
  db_bench: rocksdb-tools
  find: findutils
  fio: fio
  fio-libaio: fio-engine-libaio  # On RHEL 8 the engine is part of fio.
  g++: gcc-c++
  gflags: gflags-devel
  gzip: gzip
  jdk: java-21-openjdk-devel
  jemalloc: jemalloc-devel
  librocksdb: rocksdb-devel
  liburing: liburing-devel
  lz4: lz4-devel
  make: make
  maven: maven
  mdadm: mdadm
  mkfs.ext4: e2fsprogs
  mkfs.xfs: xfsprogs
  numactl: numactl
  nvme-cli: nvme-cli
  perf: perf
  python: python3.12  # Only version 8 comes without a Python that Ansible can use.
  smartmontools: smartmontools
  snappy: snappy-devel
  tar: tar
  tcmalloc: gperftools-devel
  util-linux: util-linux
  zlib: zlib-devel
  zstd: libzstd-devel

services:
  smartmontools: smartd.service

rules:
  - reason: Some headers are in the builder repository, which is disabled by default and has many names.
    needed_for: [snappy, liburing, gflags, jemalloc, db_bench, librocksdb]
    repository: (?i)^(?!.*(debug|source|beta|testing))(crb|powertools|.*codeready[-_]builder.*)$

  - reason: These libraries are in EPEL.
    distributions: [AlmaLinux, CentOS, Rocky]
    needed_for: &in_epel [gflags, jemalloc, tcmalloc, db_bench, librocksdb]
    first: epel-release

  - reason: These libraries are in EPEL, which has no package in this distribution under the usual name.
    distributions: [RedHat, OracleLinux]
    needed_for: *in_epel
    advice: Some of these packages are in EPEL, so set up that repository first.

  - reason: Amazon Linux has its copies of EPEL's packages in the repository SPAL.
    distributions: [Amazon]
    needed_for: *in_epel
    first: spal-release
    advice: Some of these packages are in SPAL, which needs Amazon Linux 2023.9.20251117 or later.

  - reason: The default Maven of version 8 is 3.5.4.
    major_version: "8"
    packages: {maven: "@maven:3.8"}

  - reason: Amazon's JDK does not provide the name of OpenJDK's package.
    distributions: [Amazon]
    packages: {jdk: java-21-amazon-corretto-devel}
