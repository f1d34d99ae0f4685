/* What the parts of reshape() share. */
#pragma once

#include "tracking_steps.h"

/* The fewest rows whose likeness to others can be trusted. */
enum { LEAST_JUDGED = 12 };

/* An event is one story to those who follow it, so it is neither divided nor merged away. */
static inline bool is_kept_whole(const Group *group) {
    return group->pinned || group->lasting;
}

static inline bool is_movable(const Partition *partition, size_t row) {
    int32_t label = partition->labels[row];
    return !is_fixed(partition, row) && (label < 0 || !partition->groups[label].held);
}

/* The groups that k-means works on, as it has left them. */
typedef struct {
    double objective;
    size_t count;    /* of those that are not kept whole */
    uint32_t *sizes; /* [capacity] */
    float *losses;   /* [capacity]: to the objective, if its rows went to their second choices */
    float *fits;     /* [rows]: the cosine with its group */
} Standing;

/* free_kmeans.c: runs k-means on the groups that are not held, which places the rows that have none. */
Status converge(Arena *arena, Partition *partition, Standing *standing);

/* Makes [rows][k or more]: the cosines of the embedding's rows with the means of labels[rows]. */
Status measure_cosines(Arena *arena, const Partition *partition, int32_t *labels, size_t k, Matrix *cosines);

/* What a row with these cosines[k] would lose by its second choice. */
float second_choice_loss(const float *cosines, size_t k, size_t own);

/* The partition that `auto` would make of the same rows, with no regard to the known themes. */
typedef struct {
    size_t k;
    int32_t *labels;   /* [rows] */
    Matrix cosines;    /* [rows][k or more] */
    float usual_worth; /* what it would lose without one of its themes, on average */
    bool *is_small;    /* [k]: it is unlike the others, but k-means would not keep so few rows apart */
    size_t small_count;
    bool *offered; /* [k]: it may be added */
    size_t offered_count;
} FreshFit;

/* fresh_fit.c: all but the offers. */
Status fresh_fit_create(Arena *arena, const Partition *partition, FreshFit *fresh);

/* Gives each small theme a lasting group, which is added if need be. */
Status fresh_fit_adopt_small(const FreshFit *fresh, Partition *partition);

/* Offers the themes that are neither small nor part of a group that is kept whole. Sets shown[groups] for
 * each group that is most of a theme which is not small. labels[rows] are the groups. */
Status fresh_fit_offer(FreshFit *fresh, const Partition *partition, const int32_t *labels, bool *shown);

/* held_groups.c: decides which groups are lasting and which are held, and makes the offers. */
Status hold_groups(Partition *partition, FreshFit *fresh);
