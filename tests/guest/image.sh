#!/bin/sh
# Builds the guest's system disk, kernel and SSH key into the folder $1. Needs root and mmdebstrap.
set -eu

image=$1
here=$(dirname "$0")
root=$image/root

ssh-keygen -q -t ed25519 -N '' -C rockslab-guest -f "$image/key"

# The kernel for clouds has no driver for a RAID controller. The general kernel boots as fast with a short initrd.
mmdebstrap --variant=apt --architectures=amd64 --include="$(paste -sd, "$here/image-packages.txt")" \
    --dpkgopt='force-unsafe-io' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --setup-hook="mkdir -p '$root/etc/initramfs-tools/conf.d' '$root/usr/share/initramfs-tools/modules.d'" \
    --setup-hook="echo MODULES=list >'$root/etc/initramfs-tools/conf.d/guest'" \
    --setup-hook="printf '%s\n' virtio_pci virtio_blk ext4 >'$root/usr/share/initramfs-tools/modules.d/guest'" \
    bookworm "$root"

echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
echo 'LABEL=system / ext4 defaults 0 0' >"$root/etc/fstab"
cat >"$root/etc/systemd/network/guest.network" <<'END'
[Match]
Type=ether
[Network]
Address=10.0.2.15/24
Gateway=10.0.2.2
END

# An ordinary user with sudo, as on a real fleet: a task that forgets `become` fails here too.
chroot "$root" useradd --create-home --shell /bin/bash lab
echo 'lab ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/lab"
install -D -m 644 "$image/key.pub" "$root/home/lab/.ssh/authorized_keys"
chroot "$root" chown -R lab: /home/lab

chroot "$root" systemctl enable systemd-networkd
chroot "$root" systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \
    e2scrub_reap.service fstrim.timer smartmontools.service systemd-networkd-wait-online.service

cp "$root"/boot/vmlinuz-* "$image/kernel"
cp "$root"/boot/initrd.img-* "$image/initrd"
mkfs.ext4 -q -L system -d "$root" "$image/system.raw" 16G
rm -rf --one-file-system "$root"
