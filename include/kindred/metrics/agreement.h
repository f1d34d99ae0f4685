/* How well clusters agree with known labels, or with other clusters. Information is in nats. */
#pragma once

#include "kindred/base/memory.h"

typedef struct {
    uint32_t cluster, label, count;
} ContingencyCell;

typedef struct {
    size_t rows; /* those with both a cluster and a label; with none, every figure is NAN */
    double nmi;  /* mutual information over the mean of the two entropies */
    double mutual_information, ari, purity, label_entropy, cluster_entropy;
    ContingencyCell *cells; /* those that are not zero, by cluster and then by label */
    size_t cell_count;
} Agreement;

/* A row that is negative on either side is left out. Linear in the rows, clusters and labels. */
Status agreement_measure(Arena *arena, const int32_t *clusters, size_t cluster_count, const int32_t *labels,
                         size_t label_count, size_t rows, Agreement *agreement);
