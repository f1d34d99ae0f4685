/* What users have told a monitor, as a refit takes it. docs/internals/steering.md explains the method. */
#pragma once

#include "kindred/cluster/guides.h"

/* The most moves that other documents follow. */
enum { MOST_TEACHING_MOVES = 1000 };

/* Of a document that was put where the classifier would not have it: below an ordinary fit, so that it does
 * not stand as an example of its cluster. */
static const float PLACED_SCORE = 0.4F;

typedef struct {
    bool is_moved;
    bool teaches;
    int32_t theme; /* or CLUSTER_NONE */
} Move;

typedef struct {
    Guides guides;    /* whose themes are the first of the known ones, and are pinned */
    uint8_t *revised; /* [guides.given]: it is new, or has changed since the last refit */
    Move *moves;      /* [rows] */
} Steering;
