#!/bin/sh
# The RocksJava library under test, as $PREFIX/lib/rocksdbjni.jar.
#
# With JAR_VERSION it is that release's jar, fetched by Maven, which honours the user's settings and mirrors.
# Without, the work tree is RocksDB's source, and the jar comes from a release build of `make rocksdbjava`.
set -eu

: "${JAR_VERSION:=}"

find_jdk() {
    JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}
    export JAVA_HOME
}

identify() {
    if [ -n "$JAR_VERSION" ]; then
        echo "org.rocksdb:rocksdbjni:$JAR_VERSION"
        return
    fi
    find_jdk
    echo "the JDK: $("$JAVA_HOME/bin/javac" -version 2>/dev/null)"
    identify_toolchain snappy z bz2 lz4 zstd
    identify_cpu
}

fetch_release() {
    if ! MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress --strict-checksums \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
        "-Dartifact=org.rocksdb:rocksdbjni:$JAR_VERSION" -DoutputDirectory=fetched -Dmdep.stripVersion=true \
        >maven.log 2>&1; then
        grep -m 1 ERROR maven.log >&2 || tail -n 3 maven.log >&2
        echo "Maven could not fetch rocksdbjni $JAR_VERSION. If that release has no jar, build it with" \
            "-e rocksdbjni=source; if the repository is out of reach, name a mirror in ~/.m2/settings.xml." >&2
        exit 1
    fi
    cp fetched/rocksdbjni.jar "$PREFIX/lib/rocksdbjni.jar"
}

make_rocksdbjava() {
    make -f rocksdbjni.mk -j "$JOBS" rocksdbjava DEBUG_LEVEL=0 DEPFILES= "$@"
}

compile_source() {
    find_jdk
    # A library that the JVM loads late must use the JVM's allocator, as the released jars do.
    export ROCKSDB_DISABLE_JEMALLOC=1 ROCKSDB_DISABLE_TCMALLOC=1
    # This writes the headers that the JNI sources include.
    make -C java java DEBUG_LEVEL=0
    # A file that clashes with a precompiled header is left to the second pass.
    make_rocksdbjava -k PRECOMPILED=1 PRECOMPILED_FLAGS=-fPIC || make_rocksdbjava
    cp java/target/rocksdbjni-*-linux*.jar "$PREFIX/lib/rocksdbjni.jar"
}

build() {
    mkdir -p "$PREFIX/lib"
    if [ -n "$JAR_VERSION" ]; then fetch_release; else compile_source; fi
}

describe() {
    if [ -n "$JAR_VERSION" ]; then
        echo "jar: org.rocksdb:rocksdbjni:$JAR_VERSION, as released"
    else
        echo "jar: make rocksdbjava DEBUG_LEVEL=0"
        echo "compiler: $(compiler_name)"
    fi
}

"$1"
