#include "kindred/describe/projection.h"

#include "description_steps.h"
#include "kindred/linalg/knn_graph.h"
#include "kindred/linalg/svd.h"

/* Of each row, in the graph that is laid out. */
enum { NEIGHBOURS = 10 };

static Status one_hot(Arena *arena, const Features *features, Matrix *matrix) {
    TRY(matrix_create_sparse(arena, features->rows, 0, features->rows * features->category_count, matrix));
    for (size_t row = 0, entry = 0; row < features->rows; matrix->starts[++row] = entry) {
        matrix->columns = 0;
        for (const Column *column = features->categories;
             column < features->categories + features->category_count;
             matrix->columns += column++->level_count)
            if (column->codes[row] >= 0) {
                matrix->indices[entry] = (uint32_t)(matrix->columns + (size_t)column->codes[row]);
                matrix->values[entry++] = 1;
            }
    }
    return STATUS_OK;
}

/* A copy, in which the angle between two rows says how alike they are. */
static Status comparable_rows(Arena *arena, const Features *features, Matrix *rows) {
    if (features->category_count)
        return one_hot(arena, features, rows);
    TRY(matrix_copy(arena, &features->matrix, rows));
    rows->shift = NULL;
    return matrix_is_sparse(rows) ? STATUS_OK : matrix_center(rows, NULL);
}

Status projection_make(const Run *run, Arena *arena, const Features *features, const int32_t *labels,
                       size_t k, Projection *projection) {
    bool table = features->source == SOURCE_FIELDS && !features->category_count;
    *projection = (Projection){.method = table ? "pca" : "neighbours"};
    if (!features->rows)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Matrix rows, graph;
    TRY(comparable_rows(&scratch, features, &rows));
    if (table)
        return svd_reduce(run, arena, &rows, 2, SVD_ITERATIONS, &projection->points);
    TRY(matrix_normalize_rows(run, &rows));
    TRY(knn_graph_build(run, &scratch, &rows, NEIGHBOURS, &graph));
    TRY(matrix_create(arena, features->rows, 2, &projection->points));
    return umap_layout(run, &graph, labels, k, &projection->points);
}
