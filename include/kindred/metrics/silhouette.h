/* Euclidean silhouettes (Rousseeuw 1987). */
#pragma once

#include "kindred/linalg/matrix.h"

enum { SILHOUETTE_DEFAULT_SAMPLE = 3000 };
#define SILHOUETTE_ALL SIZE_MAX

typedef struct {
    size_t count;   /* 0 when they are undefined: the sample holds fewer than two clusters */
    uint32_t *rows; /* [count], ascending */
    float *values;  /* [count]; 0 for a row alone in its cluster */
    double mean;    /* NAN when undefined */
} Silhouettes;

/* Among a sample of the rows that have a cluster, drawn from the run's seed, or among all of them if there
 * are no more than `sample`. Quadratic time and linear memory in the sample. */
Status silhouettes_measure(const Run *run, Arena *arena, const Matrix *matrix, const int32_t *labels,
                           size_t k, size_t sample, Silhouettes *silhouettes);

/* Beyond the copy of the sample. */
size_t silhouettes_memory(size_t sample, size_t k);
