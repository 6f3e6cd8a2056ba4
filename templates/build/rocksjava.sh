#!/bin/sh
# The suite from $JMH_PREFIX joined with the library from $ROCKSDBJNI_PREFIX, whose native part is unpacked beside it.
set -eu

library() {
    "$PREFIX/bin/java" -cp "$PREFIX/lib/*" "-Djava.library.path=$PREFIX/lib" rockslab.jmh.Library "$@"
}

build() {
    cp -RP "$JMH_PREFIX/bin" "$JMH_PREFIX/lib" "$PREFIX"
    cp "$ROCKSDBJNI_PREFIX/lib/rocksdbjni.jar" "$PREFIX/lib"
    library unpack "$PREFIX/lib"
}

case ${1:-} in
identify) cat "$JMH_PREFIX/lib/rockslab-jmh.jar" "$ROCKSDBJNI_PREFIX/lib/rocksdbjni.jar" | cksum ;;
build) build ;;
describe) library describe probe-db ;;
*)
    echo "usage: $0 identify|build|describe" >&2
    exit 2
    ;;
esac
