#!/bin/sh
# A module includes only those before it, and each outside library has one home.
set -eu

layers="base net text linalg encoder sentiment document features metrics cluster describe regression ingest store jobs render service"
layers="$layers corpus view model monitor notify dump pull daemon http cli"
failed=0

forbid() { # PATTERN MODULE WHY
    if grep -rnE "^#include [<\"]$1" "src/$2" "include/kindred/$2" 2>/dev/null | grep .; then
        echo "$2: $3"
        failed=1
    fi
}

for folder in src/*/; do
    case " $layers web " in
    *" $(basename "$folder") "*) ;;
    *) echo "$folder: has no place among the layers" && failed=1 ;;
    esac
done

later=$layers
for module in $layers; do
    later=${later#"$module"}
    later=${later# }
    [ -z "$later" ] || forbid "(kindred/|(\.\./)+)($(echo "$later" | tr ' ' '|'))/" "$module" "includes a later module"
    [ "$module" = encoder ] || forbid '(oneapi/|dnnl)' "$module" "only encoder calls oneDNN"
    [ "$module" = linalg ] || forbid '(cblas|lapacke)\.h' "$module" "only linalg calls BLAS"
    [ "$module" = store ] || forbid 'sqlite3\.h' "$module" "only store speaks SQL"
    [ "$module" = http ] || forbid 'microhttpd\.h' "$module" "only http calls libmicrohttpd"
    case $module in
    net | notify | pull) ;;
    *) forbid '(curl/|kindred/net/client)' "$module" "only notify and pull call other machines" ;;
    esac
    case $module in
    linalg | text | sentiment | features | metrics | cluster | describe | regression)
        forbid '(cjson|cJSON|yajl)' "$module" "numerical code sees no JSON"
        ;;
    esac
done

# member_locations.c reads only times.
if grep -rlE 'dataset_builder_|documents_load' src | grep -vE '^src/(document|store|corpus)/|member_locations'; then
    echo "documents reach a fit, a prediction or a map only through corpus/loader.h"
    failed=1
fi
exit $failed
