storage_journal: /var/lib/rockslab/storage.json
storage_fstab: /etc/fstab
