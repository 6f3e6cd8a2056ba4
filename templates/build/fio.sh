#!/bin/sh
# The distribution's fio, taken as it is.
set -eu

installed() {
    command -v fio && return
    echo "fio is not on this host's PATH. Install it, or leave the baseline out with -e baseline=no." >&2
    exit 1
}

identify() {
    path=$(installed)
    echo "$path"
    sha256sum <"$path"
}

build() {
    path=$(installed)
    mkdir "$PREFIX/bin"
    ln -s "$(realpath "$path")" "$PREFIX/bin/fio"
}

describe() {
    banner=$("$PREFIX/bin/fio" --version 2>&1) || true
    version=$(echo "$banner" | sed -n 's/^fio-\([0-9][0-9]*\.[0-9][0-9]*\).*/\1/p')
    if [ -z "$version" ]; then
        # Fiona, a Python package for maps, installs a program of the same name.
        echo "$(installed) is not the I/O tester. Put that fio first on the PATH. It said: $banner" >&2
        exit 1
    fi
    echo "version: $version"
}

"$1"
