#!/bin/sh
# A file from the control node, kept as $PREFIX/lib/file. The lab puts it beside the source tree. $SHA256 is its hash.
set -eu

identify() {
    :
}

build() {
    if [ "$(sha256sum <../source.tar.gz | cut -d ' ' -f 1)" != "$SHA256" ]; then
        echo "The file changed, or was damaged on its way to the host. Run the playbook again." >&2
        exit 1
    fi
    mkdir "$PREFIX/lib"
    mv ../source.tar.gz "$PREFIX/lib/file"
}

describe() {
    echo "bytes: $(wc -c <"$PREFIX/lib/file")"
}

"$1"
