#!/bin/sh
# Install those of the named Debian packages that are missing. Where that cannot be done, say so and carry on.
set -eu

missing=
for package; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo="sudo -n"
if ! command -v apt-get >/dev/null || ! $sudo true 2>/dev/null; then
    echo "Not installed, for lack of apt or root:$missing" >&2
    exit 0
fi
echo "Installing$missing"
$sudo apt-get -qq update || true
# shellcheck disable=SC2086 # A list of words.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install --no-install-recommends $missing >/dev/null
