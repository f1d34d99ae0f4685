/* Which of the documents that a result was made from are still in its corpus. The answer is kept, and follows
 * the corpus by reading only what has been added and removed since it was last asked for. */
#pragma once

#include "../../../src/model/cache.h"
#include "../../../src/model/member_locations.h"
#include "kindred/model/model.h"

/* Starts with its first four members set. What it hands out lasts until the end. */
struct LiveMembers {
    Service *service;
    Transaction *const *read;
    const Corpus *corpus;
    const Result *result; /* a model, a monitor's refit or a vectorization */
    CachedPart *churn, *index, *locations;
};

bool result_is_vectorization(const Result *result);

/* Of its vectorizer's arrays. */
const char *vectorizer_prefix(const Result *result);

/* False while no document of the corpus has been deleted, replaced or edited since the result was made. */
Status live_members_in_doubt(LiveMembers *live, bool *in_doubt);

/* Numbers the ids of all its documents, those that have gone too. */
Status live_members_index(LiveMembers *live, const Interner **index);

Status live_members_locations(LiveMembers *live, const MemberLocations **locations);

/* For a CacheRequest: it changes only when one of the result's own documents goes, changes or comes back. */
Status live_members_edition(LiveMembers *live, int64_t *edition);

void live_members_end(LiveMembers *live);
