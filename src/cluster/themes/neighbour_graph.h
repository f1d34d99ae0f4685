/* The neighbour graph of some rows, as the steps of a random walk, and what is smoothed over it. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Makes `walk`, sparse [rows][rows], whose rows sum to 1: it joins each of the unit rows of `matrix` to its
 * nearest `neighbours`, both ways and by their cosine, and to itself. Dense rows are weighted by how their
 * cosine compares with the row's others. */
Status graph_create(const Run *run, Arena *arena, const Matrix *matrix, size_t neighbours, Matrix *walk);

/* The same for a sparse matrix whose transpose is at hand. */
Status graph_create_sparse(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                           size_t neighbours, Matrix *walk);

/* Makes `mixed` the walk that steps as `second` does with probability `share`, and otherwise as `first`. A
 * row that has neighbours in only one of them keeps to that one. */
Status graph_mix(Arena *arena, const Matrix *first, const Matrix *second, float share, Matrix *mixed);

/* Replaces each dense row by the direction of the mean of those where a walk of so many `steps` ends. */
Status graph_smooth(const Run *run, const Matrix *walk, size_t steps, Matrix *points);

/* Adds to each dense row `weight` times what graph_smooth() would make of it, and centres the directions.
 * Otherwise what all rows have in common gathers the vague ones into one large cluster. */
Status graph_blend(const Run *run, const Matrix *walk, size_t steps, float weight, Matrix *points);

/* The mean cosine of the dense unit rows at the two ends of an edge. */
double graph_mean_cosine(const Matrix *walk, const Matrix *points);

/* Subtracts the mean of the dense rows, which is copied to mean[columns] unless that is NULL, and scales each
 * to unit length. */
Status center_directions(const Run *run, Matrix *points, float *mean);

/* Where a few seeded random walks from each row end. */
typedef struct {
    size_t rows, count;
    uint32_t *ends; /* [rows][count] */
} RandomWalks;

Status graph_random_walks(const Run *run, Arena *arena, const Matrix *walk, size_t steps, RandomWalks *walks);

/* The share of the walks that end in the cluster where they began, less the share that would by chance: the
 * Markov stability of Delvenne, Yaliraki and Barahona (2010). Those that end on their own row do
 * not count. */
Status markov_stability(const RandomWalks *walks, const int32_t *labels, size_t k, double *stability);

/* communities.c: fills labels[rows] with `count` communities. Rows are together where steps between them are
 * `resolution` times as likely as by chance, so none is much above that fraction of the rows. */
Status graph_communities(const Run *run, const Matrix *walk, float resolution, int32_t *labels,
                         size_t *count);
