#!/bin/sh
# Starts the daemon on a scratch folder, clusters the synthetic mentions, prints the clusters and stays up.
set -eu

address=${KINDRED_LISTEN:-127.0.0.1:8080}
url=http://$address
# A key or a log level meant for another daemon would stop this one from being used.
for name in $(env | sed -n 's/^\(KINDRED_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
encoder=all-MiniLM-L6-v2
if ! build/kindred pull $encoder; then
    echo "Going on without an encoder, so the mentions are clustered by their words alone."
    encoder=none
fi
folder=$(mktemp -d)
build/kindred --encoder $encoder --listen "$address" --data-dir "$folder/data" 2>"$folder/log" &
daemon=$!
trap 'kill $daemon 2>/dev/null && wait $daemon; rm -rf "$folder"' EXIT
trap 'exit 0' INT TERM

# Waits on our own log, since something else may be answering on that port.
until grep -qs listening "$folder/log"; do
    if ! kill -0 $daemon 2>/dev/null; then
        cat "$folder/log"
        echo "To use another port: KINDRED_LISTEN=127.0.0.1:8081 make demo"
        exit 1
    fi
    sleep 0.1
done

call() { curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }

build/generate-mentions demo/mentions.txt >"$folder/mentions.jsonl"
total=$(call --data-binary "@$folder/mentions.jsonl" "$url/v1/corpora/skylark/documents" | jq .total)
model=$(call --data '{}' "$url/v1/corpora/skylark/models?wait=60" | jq -r .model)
call --request PUT --data '{"corpus": "skylark", "window": "14d"}' "$url/v1/monitors/skylark" >/dev/null

printf '\n%s synthetic mentions of Skylark Air, an invented airline, fall into these clusters:\n\n' "$total"
call "$url/v1/models/$model/clusters" |
    jq -r '.items[] | [.size, .label, ([.terms[:5][].term] | join(", "))] | @tsv' |
    while IFS="$(printf '\t')" read -r size label terms; do
        printf '%6s  %-26s %s\n' "$size" "$label" "$terms"
    done
printf '\nOpen %s, or try: curl %s\nCtrl-C stops the daemon and removes its data.\n' \
    "$url" "$url/v1/models/$model/clusters/0/documents?limit=3"
wait $daemon
