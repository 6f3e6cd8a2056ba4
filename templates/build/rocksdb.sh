#!/bin/sh
# RocksDB's db_bench and static library, built for release and for this host's CPU.
# With $BINARY set, that db_bench is taken as it is.
set -eu

given() {
    case $BINARY in "~"/*) BINARY=$HOME/${BINARY#*/} ;; esac
    path=$(command -v "$BINARY") && [ -f "$path" ] && [ -x "$path" ] && echo "$path" && return
    echo "$BINARY is not a program on this host. Give the path of a db_bench that is there." >&2
    exit 1
}

identify() {
    uname -m
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        sha256sum <"$path"
        return
    fi
    g++ --version
    g++ -march=native -Q --help=target
    # Upstream turns a feature on when it finds its library, so the optional ones count too.
    for library in c stdc++ gflags jemalloc snappy z lz4 zstd bz2 uring numa tbb; do
        path=$(g++ -print-file-name="lib$library.so")
        if [ -f "$path" ]; then echo "$library $(sha256sum <"$path")"; fi
    done
}

rocksdb_make() {
    GIT_CEILING_DIRECTORIES=$(dirname "$PWD") make -f rocksdb.mk -j "$JOBS" \
        DEBUG_LEVEL=0 LIB_MODE=static ROCKSDB_NO_FBCODE=1 DEPFILES= FORCE_GIT_SHA="$COMMIT" "$@"
}

build() {
    mkdir "$PREFIX/bin"
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        ln -s "$(realpath "$path")" "$PREFIX/bin/db_bench"
        return
    fi
    # A compiler that was killed may have left half an object, which make would take for a whole one.
    find . -name '*.o' -exec sh -c 'for o; do readelf -S "$o" 2>&1 | grep -q shstrtab || rm "$o"; done' sh {} +
    rm -f db_bench librocksdb.a
    trap 'rm -f ./*.gch' EXIT
    rocksdb_make settings
    # Whatever does not compile with the precompiled headers is left to the second pass.
    if ! { [ -f db/db_impl/db_impl.h ] && rocksdb_make -k PRECOMPILED=1 db_bench librocksdb.a 2>precompiled.log; }; then
        rocksdb_make db_bench librocksdb.a
    fi
    mkdir "$PREFIX/lib"
    cp db_bench "$PREFIX/bin"
    cp librocksdb.a "$PREFIX/lib"
    cp -R include cxxflags ldflags "$PREFIX"
}

describe() {
    program=$PREFIX/bin/db_bench
    banner=$("$program" --db="$PWD/empty" --benchmarks= 2>&1 </dev/null) || true
    version=$(echo "$banner" | sed -n 's/^[A-Za-z]*DB: *version \([0-9.]*\).*/\1/p')
    if [ -z "$version" ]; then
        echo "The program does not run as a db_bench. It said: $banner" >&2
        exit 1
    fi
    echo "version: $version"
    case $banner in *"Assertions are enabled"*) echo "assertions: on" ;; *) echo "assertions: off" ;; esac
    echo "libraries: $(ldd "$program" | awk '/=>/ { printf "%s ", $1 }')"
    # --help exits 1, and wraps a flag's type and default anywhere.
    { "$program" --help || true; } | awk '/^    -/ { printf "\n" } { printf "%s ", $0 }' | tr -s ' \t' ' ' |
        sed -n 's/^ -\([A-Za-z0-9_]*\) (.*) type: \([a-z0-9]*\) default: \([^ ]*\).*/flag: \1 \2 \3/p'
    if [ -z "${BINARY:-}" ]; then
        echo "compiler: $(g++ --version | head -n 1)"
        echo "compiler flags: $(cat cxxflags)"
        echo "supported libraries: $(grep -oiE 'snappy|zlib|lz4|zstd' build_tools/build_detect_platform | sort -fu | xargs)"
    fi
}

"$1"
