/* The second half of a refit, once the sample has its themes. */
#pragma once

#include "tracking_steps.h"

/* Much-copied texts that get a theme in one refit. */
enum { MOST_NEW_ORIGINALS = 8 };

typedef struct {
    Partition partition;
    Tracking *tracking;
    TrackRule rule;
    int32_t *settled;  /* [features.rows]: the theme that each keeps unless another is clearly better */
    uint32_t *present; /* by theme: its documents in the window */
} Refitting;

static inline bool is_pinned(const TrackingInput *input, int32_t theme) {
    return theme >= 0 && (size_t)theme < input->k && input->known[theme].pinned;
}

/* assign_window.c: gives every row its theme. learn_and_assign() trains the classifier first. */
Status assign_window(Arena *arena, Refitting *refitting);
Status learn_and_assign(Arena *arena, Refitting *refitting);

/* mass_copies.c */
Status list_originals(Arena *arena, Refitting *refitting, const Matrix *found);
Status separate_copies(Arena *arena, Refitting *refitting);

/* fading.c: themes with under `least` documents fade, which sets `changed`. */
Status fade_empty(Refitting *refitting, size_t least, bool *changed);
void crowd_out(Refitting *refitting);
void hide_found(const TrackingInput *input, Tracking *tracking);
