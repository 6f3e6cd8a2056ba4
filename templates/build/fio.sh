#!/bin/sh
# The host's fio, taken as it is. rockslab/build/requirements.py has checked its version and its libaio engine.
set -eu

export BINARY=fio
path=$(given_binary "Install it.")

identify() {
    echo "its path: $path"
    echo "the program: $(digest <"$path")"
}

build() {
    mkdir "$PREFIX/bin"
    ln -s "$(realpath "$path")" "$PREFIX/bin/fio"
}

describe() {
    echo "version: $("$PREFIX/bin/fio" --version | sed -n 's/^fio-\([0-9][0-9]*\.[0-9][0-9]*\).*/\1/p')"
}

"$1"
