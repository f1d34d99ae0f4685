/* Which of a model's members a list shows, and in what order. */
#pragma once

#include "kindred/service/models.h"

typedef struct {
    Model *model;
    size_t cluster; /* as model_find_cluster() gives it; all members are listed under SORT_ARRIVAL */
    DocumentOrder order;
    Filter filter;
} SelectionRequest;

typedef struct {
    const uint32_t *members; /* NULL for all of them in turn */
    size_t count;
} Selection;

static inline size_t selection_at(Selection selection, size_t place) {
    return selection.members ? selection.members[place] : place;
}

/* It lasts until the model is closed. Unless filtered or sorted by time, it has deleted members too. */
Status selection_make(SelectionRequest *request, Selection *selection);

/* The place from which a page that begins at `member` goes on, even if others have left the list. */
Status selection_resume(const SelectionRequest *request, Selection selection, size_t member, size_t *place);

/* The refusal of a cursor whose place can no longer be told. */
Status selection_fail_changed(void);
