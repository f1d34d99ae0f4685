/* What an upload does to the documents that are there already.
 *
 * One that keeps its text, counts or vector is edited in place, so it keeps its sequence number and its
 * arrival time, and with those its cluster. Any other is left to be appended, which removes the old one. */
#pragma once

#include "batch.h"

/* Starts as {0}. */
typedef struct {
    bool any_stored; /* some id of the batch is in the corpus */
    size_t edits;    /* records that were applied in place, or that a later one overrode */
    size_t left_out; /* records that were skipped */
    Error refusal;   /* why the first of those was */
    Batch *rest;     /* what remains to be appended, with the edited documents in its totals; NULL for all */
    CorpusTotals replaced; /* the edited documents as they were */
    Schema schema;         /* of those two */
} Updates;

Status updates_stage(Change *change, const Batch *batch, Updates *updates);
void updates_free(Updates *updates);
