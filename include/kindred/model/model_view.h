/* A view whose fit is a stored result. A monitor's view starts with one, and borrows these functions. */
#pragma once

#include "kindred/model/parts.h"
#include "kindred/view/view.h"

typedef struct {
    View view; /* first, so that a View can be cast to this */
    OpenResult fit;
} ResultView;

/* On the heap, as `size` zeroed bytes that start with a ResultView, whose `fit` is yet to be opened. */
Status result_view_create(size_t size, const ViewFunctions *functions, View **view);

static inline OpenResult *view_result(View *view) {
    return &((ResultView *)view)->fit;
}

const void *result_view_part(View *view, FitPart part);
Status result_view_locations(View *view, const MemberLocations **locations);
Status result_view_vectorizer(View *view, const Vectorizer **vectorizer);
void result_view_close(View *view);

/* The user's label for each cluster, or else the model's own. */
Status model_labels(OpenResult *model, Str **labels);
