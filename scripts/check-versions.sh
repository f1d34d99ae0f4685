#!/bin/sh
# check-versions.sh COMPILER LIBRARY[:OLDEST]...: fails, naming each one that is missing or too old.
set -eu

failed=0
refuse() {
    echo "Kindred needs $*." >&2
    failed=1
}

compiler=$1
shift
# GCC 11 can neither clone a function for a level of x86-64 nor shuffle vectors as Clang does.
printf '#if __GNUC__ < 12 && __clang_major__ < 14\n#error\n#endif\n' | $compiler -E - >/dev/null 2>&1 ||
    refuse "GCC 12 or Clang 14, or later, but found $($compiler --version 2>/dev/null | grep -m 1 . || echo none)"

for library in "$@"; do
    name=${library%:*} oldest=${library#*:}
    if ! found=$(pkg-config --modversion "$name" 2>/dev/null); then
        refuse "$name, but pkg-config found none"
    elif [ "$name" != "$library" ] && ! pkg-config --atleast-version "$oldest" "$name"; then
        refuse "$name $oldest or later, but found $found"
    fi
done

[ $failed = 0 ] || echo "On Debian 12, Ubuntu 24.04 and later, this installs all of it: sh scripts/install-packages.sh build" >&2
exit $failed
