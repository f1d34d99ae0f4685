/* Many rows summed up as fewer, weighted ones. */
#include "hierarchy.h"

#include "kindred/cluster/kmeans.h"
#include "kindred/metrics/sums_of_squares.h"

Status micro_clusters_find(const Run *run, Arena *arena, const Matrix *matrix, size_t count, bool angular,
                           MicroClusters *micro) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams quick = kmeans_quick();
    Kmeans kmeans;
    Scatter scatter;
    uint32_t *filled, *numbers, kept = 0;
    TRY(kmeans_fit(run, &scratch, matrix, count, angular, &quick, &kmeans));
    TRY(scatter_measure(run, &scratch, matrix, kmeans.labels, count, &scatter));
    TRY(ALLOC(&scratch, filled, count));
    TRY(ALLOC(&scratch, numbers, count));
    TRY(ALLOC(arena, micro->sizes, count));
    TRY(ALLOC(arena, micro->row_clusters, matrix->rows));
    for (uint32_t cluster = 0; cluster < count; cluster++)
        if (scatter.sizes[cluster] > 0) {
            numbers[cluster] = kept;
            micro->sizes[kept] = scatter.sizes[cluster];
            filled[kept++] = cluster;
        }
    for (size_t row = 0; row < matrix->rows; row++)
        micro->row_clusters[row] = numbers[kmeans.labels[row]];
    return matrix_select(arena, &scatter.means, filled, kept, &micro->means);
}
