#!/bin/sh
# No source files call each other in a circle. Takes their object files.
set -eu

# Each pair is a file and one that it calls; tsort fails on a circle, and names it.
nm -A -g "$@" | sed 's/:[0-9a-f]* */ /' | awk '
    $2 == "U" { callers[$3] = callers[$3] " " $1; next }
    { home[$3] = $1 }
    END {
        for (symbol in home)
            for (i = split(callers[symbol], files); i > 0; i--)
                print files[i], home[symbol]
    }' | tsort >/dev/null
