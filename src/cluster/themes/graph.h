/* The neighbour graph of some rows, as the steps of a random walk, and what is smoothed over it. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Makes `walk`, sparse [rows][rows], whose rows sum to 1: it joins each of the unit rows of `matrix` to its
 * nearest `neighbours`, both ways and by their cosine, and to itself. */
Status graph_create(const Run *run, Arena *arena, const Matrix *matrix, size_t neighbours, Matrix *walk);

/* Replaces each dense row by the direction of the mean of those where an even number of `steps` ends. */
Status graph_blur(const Run *run, const Matrix *walk, size_t steps, Matrix *points);

/* Subtracts the mean of the dense rows, which is copied to mean[columns] unless that is NULL, and scales each
 * to unit length. */
Status center_directions(const Run *run, Matrix *points, float *mean);

/* The share of steps between different rows that stay in a cluster, less the share that would by chance. */
Status graph_modularity(const Matrix *walk, const int32_t *labels, size_t k, double *modularity);
