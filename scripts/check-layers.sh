#!/bin/sh
# A module includes only those before it, and each outside library has one home.
set -eu

layers="base text document linalg features metrics cluster analysis ingest store jobs service http"
failed=0

forbid() { # PATTERN MODULE WHY
    if grep -rnE "^#include [<\"]$1" "src/$2" "include/kindred/$2" 2>/dev/null | grep .; then
        echo "$2: $3"
        failed=1
    fi
}

later=$layers
for module in $layers; do
    later=${later#"$module"}
    later=${later# }
    [ -z "$later" ] || forbid "(kindred|\.\.)/($(echo "$later" | tr ' ' '|'))/" "$module" "includes a later module"
    [ "$module" = linalg ] || forbid '(cblas|lapacke)\.h' "$module" "only linalg calls BLAS"
    [ "$module" = store ] || forbid 'sqlite3\.h' "$module" "only store speaks SQL"
    [ "$module" = http ] || forbid 'microhttpd\.h' "$module" "only http calls libmicrohttpd"
    case $module in
    linalg | text | features | metrics | cluster | analysis)
        forbid '(cjson|cJSON|yajl)' "$module" "numerical code sees no JSON"
        ;;
    esac
done
exit $failed
