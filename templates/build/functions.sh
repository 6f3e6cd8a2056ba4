# shellcheck shell=sh
# Functions that every recipe can call. The lab puts this file in front of the recipe.

: "${CXX:=g++}"
export CXX

# The path of the program that $BINARY names. The argument is the advice for when there is none.
given_binary() {
    case $BINARY in "~"/*) BINARY=$HOME/${BINARY#*/} ;; esac
    path=$(command -v "$BINARY") && [ -f "$path" ] && [ -x "$path" ] && echo "$path" && return
    echo "$BINARY is not a program on this host. $1" >&2
    exit 1
}

digest() {
    sha256sum | cut -c 1-16
}

compiler_name() {
    "$CXX" --version | head -n 1
}

# The compiler, and the libraries that the arguments name.
identify_toolchain() {
    echo "the compiler: $(compiler_name)"
    for library; do
        path=$("$CXX" -print-file-name="lib$library.so")
        if [ -f "$path" ]; then echo "lib$library: $(digest <"$path")"; fi
    done
}

# The compiler's macros name each instruction set that -march=native turns on, and the CPU that it tunes for.
identify_cpu() {
    echo "the CPU's features: $("$CXX" -march=native -dM -E -x c++ /dev/null 2>&1 | sort | digest)"
}

describe_libraries() {
    echo "libraries: $(ldd "$1" 2>/dev/null | awk '/=>/ { printf "%s%s", gap, $1; gap = " " }')"
}

# The arguments are a quick command. The dynamic linker says which library its calls of malloc really reach.
describe_allocator() {
    library=$(LD_DEBUG=bindings "$@" 2>&1 </dev/null |
        sed -n "/binding file [^ ]*libstdc++.*symbol .malloc'/s/.* to \\(.*\\) \\[[0-9]*\\]: .*/\\1/p" | head -n 1)
    case ${library##*/} in
    libjemalloc*) found=jemalloc ;;
    libtcmalloc*) found=tcmalloc ;;
    libc.so*) found=glibc ;;
    *) found= ;;
    esac
    if [ "$found" != "${ALLOCATOR:-$found}" ]; then
        echo "It was linked for $ALLOCATOR, but malloc comes from ${library:-an unknown place}. Unset LD_PRELOAD." >&2
        exit 1
    fi
    if [ -n "$found" ]; then printf 'allocator: %s\nmalloc from: %s\n' "$found" "$library"; fi
}

# The argument is the compiler's flags. Of several -march flags, the last one counts.
describe_compiler() {
    echo "compiler: $(compiler_name)"
    echo "compiler flags: $1"
    case $(echo "$1" | grep -oE -- '-m(arch|cpu)=[^ ]+' | tail -n 1) in
    *=native) echo "tuned for its CPU: yes" ;;
    *) echo "tuned for its CPU: no" ;;
    esac
}
