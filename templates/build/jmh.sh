#!/bin/sh
# The JMH suite (the work tree is drivers/jmh), joined with the library under test from $ROCKSDB_PREFIX.
#
# $PREFIX gets lib/ (the jars and the native library) and bin/java, the JVM that was described.
set -eu

jvm() {
    if [ -n "${JAVA_HOME:-}" ]; then readlink -f "$JAVA_HOME/bin/java"; else readlink -f "$(command -v java)"; fi
}

library() {
    "$PREFIX/bin/java" -cp "$PREFIX/lib/*" "-Djava.library.path=$PREFIX/lib" rockslab.jmh.Library "$@"
}

identify() {
    jvm
    "$(jvm)" -version 2>&1
}

build() {
    rm -rf target
    mvn --batch-mode --no-transfer-progress --strict-checksums compiler:compile jar:jar dependency:copy-dependencies
    mkdir -p "$PREFIX/bin" "$PREFIX/lib"
    cp target/jars/*.jar "$ROCKSDB_PREFIX/lib/rocksdbjni.jar" "$PREFIX/lib"
    ln -sf "$(jvm)" "$PREFIX/bin/java"
    library unpack "$PREFIX/lib"
}

describe() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    library describe "$scratch"
    echo "suite_sha256: $(sha256sum <"$PREFIX/lib/rockslab-jmh.jar" | cut -d ' ' -f 1)"
}

case ${1:-} in
identify) identify ;;
build) build ;;
describe) describe ;;
*)
    echo "usage: $0 identify|build|describe" >&2
    exit 2
    ;;
esac
