GUEST_PACKAGES := debian-archive-keyring e2fsprogs mmdebstrap openssh-client qemu-system-x86 qemu-utils

.PHONY: guest guest-shell guest-down guest-tools test-guest

guest: guest-tools ## Start a virtual machine with emulated drives, to try the lab without risking a disk
	@$(BIN)/python tests/guest/machine.py up

guest-shell: setup ## Log in to that virtual machine
	@$(BIN)/python tests/guest/machine.py shell

guest-down: setup ## Stop that virtual machine and delete its disks
	@$(BIN)/python tests/guest/machine.py down

test-guest: guest-tools ## Run the playbooks against a virtual machine: RAID0, NVMe, a reboot
	$(BIN)/pytest -m slow -v --durations=0 tests/guest

guest-tools: setup
	@which qemu-system-x86_64 qemu-img mmdebstrap ssh >/dev/null || $(if $(filter 0,$(shell id -u)),,sudo) sh -c \
		'apt-get update && apt-get install -y --no-install-recommends $(GUEST_PACKAGES)'
