#!/bin/sh
# Builds the paced driver. The work tree holds the files of drivers/paced.
#
#   ROCKSDB_PREFIX  a RocksDB build to link with; without it, the distribution's library is used
#   CXX, CXXFLAGS   the compiler, and flags that go after all others
set -eu

if [ -n "${ROCKSDB_PREFIX:-}" ]; then
    rocksdb_cxxflags=$(cat "$ROCKSDB_PREFIX/cxxflags")
    libraries=$(cat "$ROCKSDB_PREFIX/ldflags")
else
    rocksdb_cxxflags=
    libraries=-lrocksdb
fi

# Paths may hold spaces, so they are arguments here and never part of a list of flags.
compile() {
    if [ -n "${ROCKSDB_PREFIX:-}" ]; then
        set -- -isystem "$ROCKSDB_PREFIX/include" "$@"
    fi
    $CXX "$@"
}

# Prints "MAJOR.MINOR.PATCH" of the headers that the compiler finds, or nothing.
rocksdb_version() {
    printf '#include <rocksdb/version.h>\nROCKSDB_MAJOR ROCKSDB_MINOR ROCKSDB_PATCH\n' |
        compile -E -P -x c++ - 2>/dev/null | sed -n '$s/^\([0-9][0-9]*\) \([0-9]*\) \([0-9]*\)$/\1.\2.\3/p'
}

identify() {
    echo "RocksDB's version: $(rocksdb_version)"
    if [ -z "${ROCKSDB_PREFIX:-}" ]; then identify_toolchain rocksdb; else identify_toolchain; fi
}

build() {
    version=$(rocksdb_version)
    if [ -z "$version" ]; then
        echo "RocksDB's headers are missing. Install librocksdb-dev (Debian, Ubuntu) or rocksdb-devel (RHEL)." >&2
        exit 1
    elif [ "${version%%.*}" -lt 6 ]; then
        echo "The paced driver needs RocksDB 6.0 or later, and this is $version. Choose another with -e rocksdb=." >&2
        exit 1
    fi
    # RocksDB's headers need C++20 from 10.7.
    case $version in [6-9].* | 10.[0-6].*) standard=c++17 ;; *) standard=c++20 ;; esac
    flags="$rocksdb_cxxflags -std=$standard -O2 -DNDEBUG -fno-rtti -pthread -Wall -Wextra ${CXXFLAGS:-}"

    # As one unit, the headers of RocksDB and the standard library are read once, not a dozen times.
    printf '#include "%s"\n' ./*.cc >unit.cpp
    # shellcheck disable=SC2086  # lists of flags
    compile $flags -c unit.cpp -o unit.o

    set -- unit.o
    if [ -n "${ROCKSDB_PREFIX:-}" ]; then
        set -- "$@" "$ROCKSDB_PREFIX/lib/librocksdb.a"
    fi
    # A sanitizer brings its own allocator. Otherwise jemalloc must stay, though no code here calls it by name.
    case $flags in
    *-fsanitize=*) allocator= ;;
    *) allocator="-Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state" ;;
    esac
    # A RocksDB build that was linked with another allocator names that one in its own flags.
    case $libraries in *-ljemalloc* | -lrocksdb) ;; *) allocator= ;; esac
    mkdir -p "$PREFIX/bin"
    # shellcheck disable=SC2086
    $CXX $flags "$@" $allocator $libraries -lgflags -lz -o "$PREFIX/bin/paced"
    echo "${flags# }" >"$PREFIX/cxxflags"
}

describe() {
    library=${ROCKSDB_PREFIX:+$PREFIX/bin/paced}
    # RocksDB has its test hooks exactly when it has assertions.
    if grep -q SyncPoint7Process "${library:-$($CXX -print-file-name=librocksdb.so)}"; then
        echo "assertions: on"
    else
        echo "assertions: off"
    fi
    describe_compiler "$(cat "$PREFIX/cxxflags")"
    echo "version: $("$PREFIX/bin/paced" --version | sed -n 's/.*with RocksDB //p')"
    describe_libraries "$PREFIX/bin/paced"
    describe_allocator "$PREFIX/bin/paced" --version
}

"$1"
