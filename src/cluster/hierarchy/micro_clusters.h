/* Many rows summed up as fewer, weighted ones. */
#pragma once

#include "kindred/linalg/matrix.h"

typedef struct {
    Matrix means; /* one for each cluster that has rows; sparse if the rows are */
    uint32_t *sizes;
    uint32_t *row_clusters;
} MicroClusters;

/* At most `count` of them, by a quick k-means; `angular` is as for kmeans_fit(). */
Status micro_clusters_find(const Run *run, Arena *arena, const Matrix *matrix, size_t count, bool angular,
                           MicroClusters *micro);
