#!/bin/sh
# Installs the missing Debian or Ubuntu packages of each group named.
set -eu

# Ubuntu has Chromium only as a snap. There the browser tests use one that is installed, or skip.
browser() {
    if grep -qsx ID=debian /etc/os-release; then echo chromium; fi
}

# Releases after Debian 12 keep older names of zones, which browsers still send, in a second package.
time_zones() {
    [ -e /usr/share/zoneinfo/Asia/Calcutta ] || echo '^tzdata(-legacy)?$'
}

packages_of() {
    case $1 in
    build)
        echo gcc libc6-dev pkg-config libmicrohttpd-dev libcjson-dev libsqlite3-dev libopenblas-pthread-dev \
            liblapacke-dev libicu-dev libstemmer-dev libyajl-dev libcsv-dev zlib1g-dev libinih-dev \
            libxxhash-dev libyaml-dev libxml2-dev libdnnl-dev libcurl4-gnutls-dev nettle-dev \
            libzip-dev libexpat1-dev libzstd-dev liblzma-dev libisal-dev \
            node-d3 esbuild tzdata "$(time_zones)"
        ;;
    demo) echo ca-certificates curl jq ;;
    test) echo libcmocka-dev python3-venv ca-certificates curl jq groff-base openssl dpkg-dev "$(browser)" ;;
    screenshot) echo fonts-inter ;;
    deb) echo dpkg-dev ;;
    lint) echo clang clang-format clang-tidy libclang-rt-dev shellcheck eslint node-js-yaml node-typescript ;;
    bench) echo python3-venv ca-certificates wrk "$(browser)" ;;
    esac
}

missing=
for group in "$@"; do
    for package in $(packages_of "$group"); do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on, but these or their equivalents are needed:$missing"
    exit 0
fi
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing${as_root:+ with sudo}:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
