#include "micro_clusters.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/vector.h"

/* Takes sums[columns] and leaves them zero. */
static void append_mean(Matrix *means, double *sums, size_t size) {
    size_t entry = matrix_stored(means);
    for (size_t column = 0; column < means->columns; column++) {
        if (means->starts && sums[column] == 0)
            continue;
        if (means->starts)
            means->indices[entry] = (uint32_t)column;
        means->values[entry++] = (float)(sums[column] / (double)size);
        sums[column] = 0;
    }
    means->rows++;
    if (means->starts)
        means->starts[means->rows] = entry;
}

static Status take_means(Arena *arena, const Matrix *matrix, const int32_t *labels, size_t count,
                         MicroClusters *micro) {
    SCOPED(arena_free) Arena scratch = {0};
    Grouping groups;
    double *sums;
    size_t stored = min_size(matrix_stored(matrix), count * matrix->columns);
    *micro = (MicroClusters){.means = {.columns = matrix->columns}};
    TRY(group_by_label(&scratch, labels, matrix->rows, count, &groups));
    TRY(ALLOC(&scratch, sums, matrix->columns));
    TRY(ALLOC(arena, micro->sizes, count));
    TRY(ALLOC(arena, micro->row_clusters, matrix->rows));
    TRY(ALLOC(arena, micro->means.values, stored));
    if (matrix_is_sparse(matrix)) {
        TRY(ALLOC(arena, micro->means.starts, count + 1));
        TRY(ALLOC(arena, micro->means.indices, stored));
    }
    for (size_t group = 0; group < count; group++) {
        size_t size = group_size(&groups, group);
        if (size == 0)
            continue;
        for (size_t i = groups.starts[group]; i < groups.starts[group + 1]; i++) {
            row_accumulate(matrix, groups.members[i], 1, sums);
            micro->row_clusters[groups.members[i]] = (uint32_t)micro->means.rows;
        }
        micro->sizes[micro->means.rows] = (uint32_t)size;
        append_mean(&micro->means, sums, size);
    }
    return STATUS_OK;
}

Status micro_clusters_find(const Run *run, Arena *arena, const Matrix *matrix, size_t count, bool angular,
                           MicroClusters *micro) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams quick = kmeans_quick();
    Kmeans kmeans;
    TRY(kmeans_fit(run, &scratch, matrix, count, angular, &quick, &kmeans));
    return take_means(arena, matrix, kmeans.labels, count, micro);
}
