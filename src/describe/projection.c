#include "kindred/describe/projection.h"

#include "kindred/linalg/neighbours.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "layout.h"

enum { NEIGHBOURS = 10 };

static Status centred_copy(Arena *arena, const Matrix *matrix, Matrix *centred) {
    *centred = *matrix;
    TRY(COPY(arena, centred->values, matrix->values, matrix_stored(matrix)));
    return matrix_center(centred, NULL);
}

static Status one_hot(Arena *arena, const Features *features, Matrix *matrix) {
    *matrix = (Matrix){.rows = features->rows};
    TRY(ALLOC(arena, matrix->starts, features->rows + 1));
    TRY(ALLOC(arena, matrix->indices, features->rows * features->category_count));
    TRY(ALLOC(arena, matrix->values, features->rows * features->category_count));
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
    if (!matrix_is_sparse(&features->matrix))
        return centred_copy(arena, &features->matrix, rows);
    *rows = features->matrix;
    rows->shift = NULL;
    return COPY(arena, rows->values, features->matrix.values, matrix_stored(rows));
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
    if (table) {
        Svd svd;
        TRY(svd_fit(run, &scratch, &rows, 2, SVD_ITERATIONS, &svd));
        return svd_project(run, arena, &rows, &svd.components, &projection->points);
    }
    TRY(matrix_normalize_rows(run, &rows));
    TRY(neighbours_find(run, &scratch, &rows, NEIGHBOURS, &graph));
    TRY(matrix_create(arena, features->rows, 2, &projection->points));
    return layout_graph(run, &graph, labels, k, &projection->points);
}
