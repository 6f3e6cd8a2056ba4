#!/bin/sh
# boot.sh ROOT PORT: the init of a test system, inside its own mount, process and host name spaces.
set -eu

hostname bare
mount --bind "$1" "$1"
cd "$1"
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t tmpfs shm dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
mount -t tmpfs run run
mkdir run/sshd
cp /etc/resolv.conf etc/resolv.conf
cat /etc/hosts >>etc/hosts
# Unlike chroot, this makes the folder the root of the mount namespace, so the lab can make namespaces of its own.
pivot_root . mnt
cd /
umount --lazy /mnt

/usr/sbin/sshd -D -e -o ListenAddress=127.0.0.1 -p "$2" &
# As process 1, this shell reaps the orphans.
while :; do wait || true; sleep 1; done
