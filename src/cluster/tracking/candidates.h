/* Groups of documents that would fit each other clearly better than they fit their themes. */
#pragma once

#include "kindred/base/random.h"
#include "tracker.h"

enum { CANDIDATE_COUNT = 32 };

/* They may overlap. */
typedef struct {
    uint32_t *memberships;        /* [rows]: a bit for each candidate */
    float gains[CANDIDATE_COUNT]; /* in squared cosines */
} Candidates;

/* Needs the tracker's choices. */
Status candidates_grow(const Tracker *tracker, Arena *arena, Random *random, Candidates *candidates);
