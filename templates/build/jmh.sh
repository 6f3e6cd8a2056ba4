#!/bin/sh
# The JMH suite (the work tree is drivers/jmh), compiled once for every library that it will measure.
#
# $PREFIX gets the jars in lib/, and bin/java: the JVM of the JDK that compiled them, whichever others the host has.
set -eu

JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}
export JAVA_HOME

identify() {
    if [ ! -x "$JAVA_HOME/bin/javac" ]; then
        echo "There is no JDK in '$JAVA_HOME'. Install one, or correct JAVA_HOME." >&2
        exit 1
    fi
    echo "JAVA_HOME: $JAVA_HOME"
    echo "the JVM: $("$JAVA_HOME/bin/java" --version | head -n 2 | tail -n 1)"
}

build() {
    rm -rf target
    MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
        mvn --batch-mode --no-transfer-progress --strict-checksums compiler:compile jar:jar dependency:copy-dependencies
    mkdir -p "$PREFIX/bin" "$PREFIX/lib"
    cp target/jars/*.jar "$PREFIX/lib"
    ln -s "$JAVA_HOME/bin/java" "$PREFIX/bin/java"
}

describe() {
    echo "compiler: $("$JAVA_HOME/bin/javac" -version 2>/dev/null)"
}

"$1"
