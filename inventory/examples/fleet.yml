# A fleet of two kinds of machine behind a jump host. Copy it, put in your own names, and run:
#
#   ansible-playbook -i fleet.yml bench_inmem.yml -e repeats=5
#   rockslab compare latest --by groups
all:
  vars:
    # A login user. The lab uses sudo where it works; add -K if sudo wants a password.
    ansible_user: bench
    # Leave this out where the hosts are reached directly.
    ansible_ssh_common_args: -o ProxyJump=bench@jump.example.org
    # A folder that exists on each host. Without it, the WAL goes under the login user's home.
    wal_dir: /srv/bench
  children:
    # The groups may run different distributions on different CPUs. Each kind builds once.
    # No host needs the internet, only its package mirror: the control node hands over the source.
    epyc:
      vars:
        price: 11200  # In any one currency, for throughput per unit of price.
      hosts:
        db[01:24].example.org:
    xeon:
      vars:
        price: 9400
        # RHEL 8's own Python is too old for Ansible.
        ansible_python_interpreter: /usr/bin/python3.11
      hosts:
        db[25:48].example.org:
        db49.example.org:
          ansible_become: false  # No root here, so the data goes to /dev/shm.
