/* What moves teach. The moves from one theme to another make one correction, which other rows of the first
 * follow if they are unusually like the moved ones, and the classifier was not sure of them. The rule comes
 * after the classifier and leaves no mark on it. */
#pragma once

#include "../themes/classifier.h"
#include "kindred/cluster/steering.h"

typedef struct {
    size_t count;
    int32_t *sources, *targets; /* [count] themes, or CLUSTER_NONE */
    Matrix terms, directions;   /* [count] rows: weighted sums of the moved ones, where the data has these */
    float *usual;               /* [count]: the mean product of that row with the source's */
} Corrections;

/* From the moves that teach, where labels[rows] are the classifier's. */
Status corrections_learn(Arena *arena, const Themes *themes, const ThemeData *data, const Move *moves,
                         const int32_t *labels, Corrections *corrections);

/* Moves the rows that follow, and sets followed[rows] for them. Those with a theme in fixed[rows] stay. */
Status corrections_apply(const Run *run, const Corrections *corrections, const Themes *themes,
                         const ThemeData *data, const int32_t *fixed, Assignments *assignments,
                         bool *followed);

/* As the arrays correction_sources, correction_targets (i32) and correction_usual (f32), and the matrices
 * correction_terms and correction_directions. A bundle without them gives none. */
Status corrections_save(const Corrections *corrections, Bundle *bundle);
Status corrections_load(const Bundle *bundle, const ThemeData *data, Corrections *corrections);
