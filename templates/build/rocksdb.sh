#!/bin/sh
# RocksDB's db_bench and static library, built for release as upstream's Makefile does it.
# With $BINARY set, that db_bench is taken as it is. With $ALLOCATOR, the build in $ROCKSDB_PREFIX is linked again.
set -eu

given() {
    given_binary "Give the path of a db_bench that is there."
}

identify() {
    echo "the architecture: $(uname -m)"
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        echo "the program: $(digest <"$path")"
        return
    fi
    if [ -n "${ALLOCATOR:-}" ]; then
        identify_toolchain tcmalloc_minimal
        return
    fi
    # Upstream turns a feature on when it finds its library, so the optional ones count too.
    identify_toolchain c stdc++ gflags jemalloc snappy z lz4 zstd bz2 uring numa tbb
    identify_cpu
}

# Only GCC lists the files of a precompiled header among an object's sources, which the reuse of objects depends on.
can_precompile() {
    [ -f db/db_impl/db_impl.h ] && ! "$CXX" -dM -E -x c++ /dev/null | grep -q __clang__
}

# Without SNAPPY_LDFLAGS in the environment, 2.6 links a bundled libsnappy.a that is not position-independent.
# Recent releases take lld and ccache wherever they find them. The cache key has neither, and lld breaks GCC's -flto.
# The first releases that can use io_uring look for it only when asked to.
rocksdb_make() {
    GIT_CEILING_DIRECTORIES=$(dirname "$PWD") SNAPPY_LDFLAGS=-lsnappy ROCKSDB_NO_FAST_LINKER=1 ROCKSDB_USE_IO_URING=1 \
        make -f rocksdb.mk -j "$JOBS" DEBUG_LEVEL=0 LIB_MODE=static ROCKSDB_NO_FBCODE=1 USE_CCACHE=0 DEPFILES= \
        FORCE_GIT_SHA="$COMMIT" "$@"
}

# RocksDB refers to jemalloc's own functions weakly, so its objects work with any allocator.
link_again() {
    case $ALLOCATOR in tcmalloc) allocator=-ltcmalloc_minimal ;; *) allocator= ;; esac
    mkdir "$PREFIX/lib"
    ln -s "$ROCKSDB_PREFIX/lib/librocksdb.a" "$PREFIX/lib"
    ln -s "$ROCKSDB_PREFIX/include" "$ROCKSDB_PREFIX/cxxflags" "$ROCKSDB_PREFIX/supported-libraries" "$PREFIX"
    echo "$(sed 's/ *-ljemalloc//g' "$ROCKSDB_PREFIX/ldflags") -Wl,--no-as-needed $allocator" >"$PREFIX/ldflags"
    # shellcheck disable=SC2046  # lists of flags
    "$CXX" $(cat "$PREFIX/cxxflags") -w -Wl,--whole-archive "$ROCKSDB_PREFIX/lib/db_bench.a" -Wl,--no-whole-archive \
        "$PREFIX/lib/librocksdb.a" $(cat "$PREFIX/ldflags") -lgflags -o "$PREFIX/bin/db_bench"
}

# A compiler that was killed may have left half an object, which make would take for a whole one.
# The names of the sections come last in the file. GCC calls their table .shstrtab, and Clang .strtab.
remove_broken_objects() {
    find . -name '*.o' -exec sh -c 'for o; do readelf -S "$o" 2>&1 | grep -q strtab || rm "$o"; done' sh {} +
}

build() {
    mkdir "$PREFIX/bin"
    if [ -n "${BINARY:-}" ]; then
        path=$(given)
        ln -s "$(realpath "$path")" "$PREFIX/bin/db_bench"
        return
    fi
    if [ -n "${ALLOCATOR:-}" ]; then
        link_again
        return
    fi
    remove_broken_objects
    rm -f db_bench librocksdb.a
    trap 'rm -f ./*.gch' EXIT
    rocksdb_make settings
    # Whatever does not compile with the precompiled headers is left to the second pass.
    if ! { can_precompile && rocksdb_make -k PRECOMPILED=1 db_bench librocksdb.a 2>precompiled.log; }; then
        rocksdb_make db_bench librocksdb.a
    fi
    mkdir "$PREFIX/lib"
    cp db_bench "$PREFIX/bin"
    cp librocksdb.a "$PREFIX/lib"
    # shellcheck disable=SC2046  # a list of files
    ar qcs "$PREFIX/lib/db_bench.a" $(cat db_bench-objects)
    grep -oiE 'snappy|zlib|lz4|zstd|liburing' build_tools/build_detect_platform | sort -fu | xargs >supported-libraries
    cp -R include cxxflags ldflags supported-libraries "$PREFIX"
}

describe() {
    program=$PREFIX/bin/db_bench
    banner=$("$program" --db="$PWD/empty" --benchmarks= 2>&1 </dev/null) || true
    product=$(echo "$banner" | sed -n 's/^\([A-Za-z][A-Za-z0-9]*\): *version \([0-9][0-9.]*\).*/\1 \2/p' | head -n 1)
    if [ -z "$product" ]; then
        echo "The program does not run as a db_bench. It said: $banner" >&2
        exit 1
    fi
    # Old releases call themselves LevelDB. A fork has a name and version numbers of its own.
    case $product in "RocksDB "* | "LevelDB "*) echo "version: ${product#* }" ;; *) echo "fork: $product" ;; esac
    case $banner in *"Assertions are enabled"*) echo "assertions: on" ;; *) echo "assertions: off" ;; esac
    describe_libraries "$program"
    describe_allocator "$program" --version
    # --help exits 1, and wraps a flag's type and default anywhere.
    { "$program" --help || true; } | awk '/^    -/ { printf "\n" } { printf "%s ", $0 }' | tr -s ' \t' ' ' |
        sed -n 's/^ -\([A-Za-z0-9_]*\) (.*) type: \([a-z0-9]*\) default: \([^ ]*\).*/flag: \1 \2 \3/p'
    if [ -z "${BINARY:-}" ]; then
        describe_compiler "$(cat "$PREFIX/cxxflags")"
        echo "supported libraries: $(cat "$PREFIX/supported-libraries")"
    fi
}

"$1"
