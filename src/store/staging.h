/* A batch's blocks and ids on their way into a corpus, where nobody sees them yet. */
#pragma once

#include "change.h"
#include "kindred/base/spool.h"

/* Starts with `change` as change.h says and the rest 0. */
typedef struct {
    Change change;
    Corpus indexed; /* the corpus, with the staged documents that are in the index */
    IdChunk chunk;
    int64_t sequence; /* the last given out */
    size_t offset;    /* in the spool, of the next block */
    bool all_new;     /* no id is among the published documents */
    Buffer block;
} Staging;

/* Opens a transaction: the first, once the corpus's turn is taken, or another after change_commit(). */
Status staging_open(Staging *staging);

/* Stages the blocks from `offset` to the spool's end. */
Status staging_add(Staging *staging, const Spool *spool);

/* Puts the ids that are still in `chunk` into the index, and stages the removal of what they replace. */
Status staging_index(Staging *staging);

/* Leaves it as {0}. */
void staging_end(Staging *staging);
