#!/bin/sh
# The JMH suite (the work tree is drivers/jmh), joined with the library under test from $ROCKSDBJNI_PREFIX.
#
# $PREFIX gets lib/ (the jars and the native library) and bin/java, the JVM that was described.
set -eu

# Maven and the benchmarks use one JDK, whichever others the host has.
JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}
export JAVA_HOME

library() {
    "$PREFIX/bin/java" -cp "$PREFIX/lib/*" "-Djava.library.path=$PREFIX/lib" rockslab.jmh.Library "$@"
}

identify() {
    if [ ! -x "$JAVA_HOME/bin/javac" ]; then
        echo "There is no JDK in '$JAVA_HOME'. Install one, or correct JAVA_HOME." >&2
        exit 1
    fi
    echo "$JAVA_HOME"
    "$JAVA_HOME/bin/java" -version 2>&1
}

build() {
    rm -rf target
    mvn --batch-mode --no-transfer-progress --strict-checksums compiler:compile jar:jar dependency:copy-dependencies
    mkdir -p "$PREFIX/bin" "$PREFIX/lib"
    cp target/jars/*.jar "$ROCKSDBJNI_PREFIX/lib/rocksdbjni.jar" "$PREFIX/lib"
    ln -sf "$JAVA_HOME/bin/java" "$PREFIX/bin/java"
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
