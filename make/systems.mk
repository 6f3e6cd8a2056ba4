SYSTEMS_PACKAGES := createrepo-c debian-archive-keyring e2fsprogs kmod mmdebstrap qemu-efi-aarch64 qemu-system-arm rpm

.PHONY: test-systems

test-systems: setup ## Run on a bare Debian 13, an arm64 guest and stand-ins for RPM systems (needs root); FROM_SOURCE=yes builds RocksDB
	@make/install-packages.sh $(SYSTEMS_PACKAGES)
	FROM_SOURCE=$(FROM_SOURCE) $(BIN)/pytest -m slow tests/systems $(ARGS)
