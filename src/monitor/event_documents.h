/* The documents behind an event. They are stored with it, so they stay the same when clusters change. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/render/json.h"
#include "kindred/store/monitors.h"

enum { MOST_EVENT_DOCUMENTS = 1000 };

/* The entries with the best scores, best first. */
Status event_documents_rank(Arena *arena, const MonitorEntry *entries, size_t count, SequenceList *documents);

/* Adds `examples`: up to three of those that remain and differ in text, each with `id`, `text` and
 * `timestamp`. `at` is of the monitor's corpus. */
Status event_add_examples(const Snapshot *at, int64_t monitor, int64_t event, cJSON *object);
