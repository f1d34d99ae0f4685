#!/bin/sh
# Starts the daemon on a scratch folder, clusters six days of synthetic mentions, and then streams the rest to a
# monitor, which raises the outage among them.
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

# The outage begins eight days before the mentions end. It is put within the last day, which webhooks still send.
# The stream starts a little before it, and runs at three minutes a second until it reaches the present.
outage=$(($(date +%s) - 20 * 3600))
step=180
clock=$((outage - 15 * step))
build/generate-mentions demo/mentions.txt $((outage + 8 * 86400)) |
    jq -rs 'sort_by(.timestamp)[] | "\(.timestamp | fromdate) \(tojson)"' >"$folder/mentions"

# Uploads those after one time and until another, and leaves them in a file.
send() {
    awk -v from="$1" -v to="$2" '$1 > from && $1 <= to' "$folder/mentions" | cut -d ' ' -f 2- >"$folder/sent"
    [ ! -s "$folder/sent" ] || call --data-binary "@$folder/sent" "$url/v1/corpora/skylark/documents" >/dev/null
}

monitor=$url/v1/monitors/skylark
send 0 $clock
model=$(call --data '{}' "$url/v1/corpora/skylark/models?wait=60" | jq -r .model)
call --request PUT --data '{"corpus": "skylark"}' "$monitor" >/dev/null
call --request POST "$monitor/refits?wait=60" >/dev/null

printf '\n%s synthetic mentions of Skylark Air, an invented airline, fall into these clusters:\n\n' \
    "$(wc -l <"$folder/sent")"
call "$url/v1/models/$model/clusters" |
    jq -r '.items[] | [.size, .label, ([.terms[:5][].term] | join(", "))] | @tsv' |
    while IFS="$(printf '\t')" read -r size label terms; do
        printf '%6s  %-26s %s\n' "$size" "$label" "$terms"
    done
printf '\nMore are arriving, and something is about to go wrong. Follow it at %s/#/monitors/skylark\n\n' "$url"

seen=$(call "$monitor/events" | jq '.items[-1].id // 0')
alerted=
while sleep 1; do
    now=$(date +%s)
    next=$((clock + step < now ? clock + step : now))
    send $clock $next
    clock=$next
    [ "$alerted" ] || jq -r '"  \(.timestamp | fromdate | strflocaltime("%H:%M"))  \(.text[:100])"' "$folder/sent"
    call "$monitor/events?since=$seen" >"$folder/events"
    seen=$(jq ".items[-1].id // $seen" "$folder/events")
    for id in $(jq '.items[] | select(.type | IN("emerged", "spike", "negative")) | .id' "$folder/events"); do
        jq -r --argjson id "$id" '.items[] | select(.id == $id) |
            "\nALERT, \(.type): \"\(.label)\", \(.count) mentions\(if .period then " in \(.period)" else "" end)"' \
            "$folder/events"
        call "$monitor/events/$id/documents?limit=3" | jq -r '"  > \(.items[].text)"'
        [ "$alerted" ] || printf '\n%s\n%s\n' "For a report, open $monitor/report?format=html" \
            "Mentions keep arriving. Ctrl-C stops the daemon and removes its data."
        alerted=yes
    done
done
