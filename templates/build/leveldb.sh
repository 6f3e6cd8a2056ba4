#!/bin/sh
# LevelDB's db_bench, built for release with snappy, and with the allocator that RocksDB's build has.
# With $BINARY set, that db_bench is taken as it is.
set -eu

given() {
    given_binary "Set leveldb to the path of LevelDB's db_bench there."
}

identify() {
    echo "the architecture: $(uname -m)"
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        echo "the program: $(digest <"$path")"
    else
        identify_toolchain c stdc++ snappy jemalloc
    fi
}

build() {
    mkdir "$PREFIX/bin"
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        ln -s "$(realpath "$path")" "$PREFIX/bin/db_bench"
        return
    fi
    make -f leveldb.mk -j "$JOBS" expected-objects db_bench
    cp db_bench "$PREFIX/bin"
}

describe() {
    program=$PREFIX/bin/db_bench
    banner=$("$program" --db="$PWD/empty" --benchmarks= 2>&1 </dev/null) || true
    # RocksDB 2 also called itself LevelDB here.
    version=$(echo "$banner" | sed -n 's/^LevelDB: *version \(1\.[0-9]*\).*/\1/p')
    if [ -z "$version" ]; then
        echo "The program does not run as LevelDB's db_bench. Check the variable leveldb." >&2
        echo "It said: $(echo "$banner" | head -n 5)" >&2
        exit 1
    fi
    echo "version: $version"
    case $banner in *"Assertions are enabled"*) echo "assertions: on" ;; *) echo "assertions: off" ;; esac
    case $banner in *"Optimization is disabled"*) echo "optimization: off" ;; *) echo "optimization: on" ;; esac
    case $banner in *"Snappy compression is not"*) echo "snappy: off" ;; *) echo "snappy: on" ;; esac
    describe_libraries "$program"
    if [ -z "${BINARY:-}" ]; then
        describe_compiler "$(make -s -f leveldb.mk flags)"
    fi
}

"$1"
