---
requires_ansible: ">=2.16.0"
# One action plugin runs them all.
plugin_routing:
  modules:
    begin: {action_plugin: rockslab.lab.rockslab}
    build: {action_plugin: rockslab.lab.rockslab}
    check_fit: {action_plugin: rockslab.lab.rockslab}
    collect: {action_plugin: rockslab.lab.rockslab}
    confirm_packages: {action_plugin: rockslab.lab.rockslab}
    connect: {action_plugin: rockslab.lab.rockslab}
    doctor: {action_plugin: rockslab.lab.rockslab}
    find_journal: {action_plugin: rockslab.lab.rockslab}
    find_packages: {action_plugin: rockslab.lab.rockslab}
    find_python: {action_plugin: rockslab.lab.rockslab}
    follow: {action_plugin: rockslab.lab.rockslab}
    go_without: {action_plugin: rockslab.lab.rockslab}
    list_drives: {action_plugin: rockslab.lab.rockslab}
    login: {action_plugin: rockslab.lab.rockslab}
    offer_builds: {action_plugin: rockslab.lab.rockslab}
    plan_packages: {action_plugin: rockslab.lab.rockslab}
    plan_provisioning: {action_plugin: rockslab.lab.rockslab}
    plan_teardown: {action_plugin: rockslab.lab.rockslab}
    provision: {action_plugin: rockslab.lab.rockslab}
    read_storage: {action_plugin: rockslab.lab.rockslab}
    size_work: {action_plugin: rockslab.lab.rockslab}
    start: {action_plugin: rockslab.lab.rockslab}
    survey: {action_plugin: rockslab.lab.rockslab}
    tear_down: {action_plugin: rockslab.lab.rockslab}
