/* Which of the documents that a result was made from are still in its corpus. The answer is kept, and follows
 * the corpus by reading only what has been added and removed since it was last asked for. */
#pragma once

#include "cache.h"
#include "kindred/service/model.h"
#include "roster.h"

/* Starts with its first four members set. What it hands out lasts until the end. */
struct Survivors {
    Service *service;
    Transaction *const *read;
    const Corpus *corpus;
    const Result *result; /* a model, a monitor's refit or a vectorization */
    CachedPart *churn, *index, *roster;
};

bool result_is_vectorization(const Result *result);

/* Of its vectorizer's arrays. */
const char *vectorizer_prefix(const Result *result);

/* False while no document of the corpus has been deleted, replaced or edited since the result was made. */
Status survivors_in_doubt(Survivors *survivors, bool *in_doubt);

/* Numbers the ids of all its documents, those that have gone too. */
Status survivors_index(Survivors *survivors, const Interner **index);

Status survivors_roster(Survivors *survivors, const Roster **roster);

/* For a Recipe: it changes only when one of the result's own documents goes, changes or comes back. */
Status survivors_edition(Survivors *survivors, int64_t *edition);

void survivors_end(Survivors *survivors);
