/* Finds the documents that a watch matches. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "watch.h"

/* Refuses a watch that could never match: for want of an encoder, of words to search by, or of a field.
 * `corpus` may be NULL. */
Status watches_check(Service *service, const Corpus *corpus, WatchList watches);

/* Adds to the array a warning for each watch whose encoder is no longer loaded. */
Status watches_add_warnings(Service *service, WatchList watches, cJSON *warnings);

/* Looks at the next documents in its queue: as many as take a tenth of a second to encode, or else all. */
Status watches_match_queued(const Snapshot *at, WatchGroup *group);
