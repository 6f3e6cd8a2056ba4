#!/bin/sh
# bare.sh FOLDER RELEASE [PACKAGE...]: a Debian system in FOLDER/root that has SSH, Python and sudo, and little else.
set -eu

image=$1
release=$2
shift 2
root=$image/root

mmdebstrap --variant=apt --include="openssh-server python3 sudo $*" --dpkgopt=force-unsafe-io "$release" "$root"

ssh-keygen -q -t ed25519 -N '' -f "$image/key"
echo '127.0.0.1 localhost bare' >"$root/etc/hosts"
chroot "$root" useradd --create-home --password '*' lab
echo 'lab ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/lab"
install -D -m 644 "$image/key.pub" "$root/home/lab/.ssh/authorized_keys"
chroot "$root" chown -R lab: /home/lab
