- name: bench_inmem
  ansible.builtin.import_playbook: .rockslab/playbooks/bench_inmem.yml
