#!/bin/sh
# arm.sh FOLDER: the disk, kernel and SSH key of an arm64 guest.
# The packages are only unpacked, so no Arm program has to run on this machine.
set -eu

image=$1
root=$image/root

# The cloud kernel has NVMe and ext4 built in, so it needs no initrd.
mmdebstrap --variant=extract --architectures=arm64 \
    --include='base-files base-passwd bash busybox coreutils dash findutils grep libc-bin mawk mount sed util-linux' \
    --include='linux-image-cloud-arm64 openssh-server python3 rocksdb-tools' bookworm "$root"

ssh-keygen -q -t ed25519 -N '' -f "$image/key"
install -D -m 600 "$image/key.pub" "$root/root/.ssh/authorized_keys"
install -m 600 "$image/key" "$root/etc/ssh/ssh_host_ed25519_key"
printf 'root:*:0:0::/root:/bin/sh\nsshd:*:100:65534::/run/sshd:/bin/false\n' >"$root/etc/passwd"
cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
echo 'Subsystem sftp internal-sftp' >"$root/etc/ssh/sshd_config"
echo '127.0.0.1 localhost arm' >"$root/etc/hosts"
ln -s mawk "$root/usr/bin/awk"
depmod --basedir "$root" "$(ls "$root/lib/modules")"

cat >"$root/init" <<'END'
#!/bin/sh -e
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
mountpoint -q /dev || mount -t devtmpfs dev /dev
mkdir -p /dev/shm /run/sshd
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
busybox hostname arm
busybox modprobe -a virtio_pci virtio_net virtio-rng
busybox ifconfig eth0 10.0.2.15
/usr/sbin/sshd -D -e &
# As process 1, this shell reaps the orphans.
while :; do wait || true; sleep 1; done
END
chmod +x "$root/init"

cp "$root"/boot/vmlinuz-* "$image/kernel"
mkfs.ext4 -q -d "$root" "$image/system.raw" 8G
rm -rf --one-file-system "$root"
