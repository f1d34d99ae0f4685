/* Which of a view's members a list shows, and in what order. */
#pragma once

#include "kindred/view/reads.h"

typedef struct {
    View *view;     /* whose members have been taken */
    size_t cluster; /* the cluster count for the unassigned; all members are listed under SORT_ARRIVAL */
    DocumentOrder order;
    Filter filter;
} SelectionRequest;

/* Members go by time, then by score, then by number; an order skips the first of these that it lacks. */
typedef struct {
    const int64_t *times;
    const float *scores;
    const int64_t *sequences; /* for members that are numbered anew at each read */
} Ranking;

typedef struct {
    const uint32_t *members; /* NULL for all of them in turn */
    size_t count;
    Ranking ranking;
} Selection;

static inline size_t selection_at(Selection selection, size_t place) {
    return selection.members ? selection.members[place] : place;
}

/* It lasts until the view is closed. Unless filtered or sorted by time, it has deleted members too. */
Status selection_make(SelectionRequest *request, Selection *selection);

/* The place at which the listing's page begins, whichever members have come or gone since the last. */
Status selection_resume(Selection selection, const Listing *listing, size_t *place);

/* As listing_row(). Unless all members are listed in turn, the cursor carries the member's time and score. */
bool selection_row(Selection selection, size_t place, Listing *listing);
