#!/bin/sh
# One test host's init, inside its own network, process, mount and name spaces: host.sh NAME FOLDER SHARED
set -eu

hostname "$1"
mount -t tmpfs run /run
mkdir /run/sshd /run/lab
cp "$3"/key* "$3/sshd_config" /run/lab
chmod 644 /run/lab/key.pub
mount --bind "$3/passwd" /etc/passwd
mount --bind "$3/shadow" /etc/shadow
mount --bind "$3/hosts" /etc/hosts
mount --bind "$3/sudoers.d" /etc/sudoers.d
if [ -f "$2/os-release" ]; then mount --bind "$2/os-release" /etc/os-release; fi
mount --bind "$2/home" /home

/usr/sbin/sshd -D -e -f /run/lab/sshd_config &
# As process 1, this shell reaps the orphans.
while :; do wait || true; sleep 1; done
