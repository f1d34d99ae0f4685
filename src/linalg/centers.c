#include "kindred/linalg/centers.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* A product needs each row's norm and a second look at its nearest, which so few centres do not repay. */
enum { FEW_CENTERS = 32 };

static CentersLayout layout_for(const Matrix *matrix, size_t count) {
    if (matrix_is_sparse(matrix))
        return CENTERS_SPARSE;
    return matrix->columns >= CENTERS_WIDE_FROM && count > FEW_CENTERS ? CENTERS_WIDE : CENTERS_NARROW;
}

static void make_absent(Centers *centers) {
    for (size_t center = 0; center < centers->stride; center++) {
        centers->scales[center] = 1;
        centers->norms[center] = INFINITY;
    }
}

static bool is_thin(const Centers *centers, size_t nonzeros) {
    return nonzeros < centers->stride * centers->columns / CENTERS_THIN_ONE_IN;
}

static Status create_without_table(Arena *arena, const Matrix *like, size_t count, Centers *centers) {
    *centers = (Centers){layout_for(like, count), count, like->columns, round_up_to_lanes(count)};
    TRY(ALLOC(arena, centers->scales, centers->stride));
    TRY(ALLOC(arena, centers->norms, centers->stride));
    make_absent(centers);
    if (centers->layout != CENTERS_WIDE)
        return STATUS_OK;
    centers->panels = (Panels){count, like->columns};
    return ALLOC(arena, centers->panels.values, centers->stride * like->columns);
}

Status centers_create(Arena *arena, const Matrix *like, size_t count, Centers *centers) {
    TRY(create_without_table(arena, like, count, centers));
    return ALLOC(arena, centers->table, centers->stride * centers->columns);
}

static void set_row(Centers *centers, size_t center, const Matrix *matrix, size_t row) {
    if (!matrix_is_sparse(matrix)) {
        centers_set(centers, center, matrix_row(matrix, row));
        return;
    }
    for (size_t entry = matrix->starts[row]; centers->table && entry < matrix->starts[row + 1]; entry++)
        centers->table[matrix->indices[entry] * centers->stride + center] = matrix->values[entry];
    centers->norms[center] = row_squared_norm(matrix, row);
}

Status centers_from(Arena *arena, const Matrix *like, const Matrix *points, Centers *centers) {
    TRY(create_without_table(arena, like, points->rows, centers));
    if (matrix_is_sparse(points) && is_thin(centers, matrix_stored(points))) {
        TRY(matrix_transpose(arena, points, &centers->thin));
        centers->thin.columns = centers->stride;
    } else {
        TRY(ALLOC(arena, centers->table, centers->stride * centers->columns));
    }
    for (size_t center = 0; center < points->rows; center++)
        set_row(centers, center, points, center);
    return STATUS_OK;
}

void centers_set(Centers *centers, size_t center, const float *point) {
    bool wide = centers->layout == CENTERS_WIDE;
    if (wide)
        memcpy(centers->table + center * centers->columns, point, centers->columns * sizeof *point);
    float *values = wide ? panels_row(&centers->panels, center) : centers->table + center;
    size_t step = wide ? LANE_COUNT : centers->stride;
    for (size_t column = 0; column < centers->columns; column++)
        values[column * step] = point[column];
    centers->scales[center] = 1;
    centers->norms[center] = vector_dot(point, point, centers->columns);
}

void centers_get(const Centers *centers, size_t center, float *point) {
    if (centers->layout == CENTERS_WIDE)
        memcpy(point, centers->table + center * centers->columns, centers->columns * sizeof *point);
    else
        for (size_t column = 0; column < centers->columns; column++)
            point[column] = centers->scales[center] * centers->table[column * centers->stride + center];
}

void centers_set_rows(Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count) {
    make_absent(centers);
    if (centers->layout == CENTERS_SPARSE)
        memset(centers->table, 0, centers->columns * centers->stride * sizeof *centers->table);
    for (size_t i = 0; i < count; i++)
        set_row(centers, i, matrix, rows[i]);
}

static double coordinate(const Centers *centers, size_t center, size_t column) {
    if (centers->layout == CENTERS_WIDE)
        return centers->table[center * centers->columns + column];
    double scale = centers->scales[center];
    if (centers->table)
        return scale * centers->table[column * centers->stride + center];
    Entries line = sparse_entries(&centers->thin, column);
    for (size_t i = 0; i < line.count; i++)
        if (line.indices[i] == center)
            return scale * line.values[i];
    return 0;
}

static bool is_nearer(const Centers *centers, Entries row, size_t center, size_t rival) {
    double excess = row.indices ? (double)centers->norms[center] - centers->norms[rival] : 0;
    for (size_t i = 0; i < row.count; i++) {
        size_t column = entry_column(row, i);
        double a = coordinate(centers, center, column), b = coordinate(centers, rival, column);
        excess += row.indices ? 2 * (b - a) * row.values[i] : difference_of_squares(row.values[i], a, b);
    }
    return excess < 0;
}

int32_t centers_nearest_double(const Centers *centers, const Matrix *matrix, size_t row) {
    size_t best = 0;
    for (size_t center = 1; center < centers->count; center++)
        if (centers->norms[center] < INFINITY &&
            (centers->norms[best] == INFINITY ||
             is_nearer(centers, matrix_entries(matrix, row), center, best)))
            best = center;
    return (int32_t)best;
}

static Status save_table(const Centers *centers, Bundle *part) {
    Matrix table = {centers->columns, centers->stride, centers->table}, thin = centers->thin;
    if (table.values && (centers->layout != CENTERS_SPARSE || !is_thin(centers, matrix_nonzeros(&table))))
        return BUNDLE_PUT(part, ".table", table.values, matrix_stored(&table));
    if (table.values)
        TRY(matrix_sparsify(part->arena, &table, &thin));
    return matrix_save(&thin, ".thin", part);
}

static Status load_table(const Bundle *part, Centers *centers) {
    if (centers->layout != CENTERS_SPARSE || bundle_find(part, ".table"))
        return BUNDLE_GET(part, ".table", centers->table, centers->stride * centers->columns);
    TRY(matrix_load(part, ".thin", &centers->thin));
    if (!centers->thin.starts || centers->thin.rows != centers->columns ||
        centers->thin.columns != centers->stride)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored centres do not have the shape that they claim.");
    return STATUS_OK;
}

Status centers_save(const Centers *centers, const char *name, Bundle *bundle) {
    Bundle part = {.arena = bundle->arena};
    uint64_t shape[] = {centers->layout, centers->count, centers->columns};
    TRY(bundle_put_copy(&part, ".shape", ARRAY_U64, shape, COUNT_OF(shape)));
    TRY(save_table(centers, &part));
    TRY(BUNDLE_PUT(&part, ".scales", centers->scales, centers->stride));
    TRY(BUNDLE_PUT(&part, ".norms", centers->norms, centers->stride));
    return bundle_put_all(bundle, name, &part);
}

Status centers_load(Arena *arena, const Bundle *bundle, const char *name, const Matrix *like,
                    Centers *centers) {
    SCOPED(arena_free) Arena scratch = {0};
    Bundle part = {.arena = &scratch};
    const uint64_t *shape;
    TRY(bundle_part(bundle, name, &part));
    TRY(BUNDLE_GET(&part, ".shape", shape, 3));
    if (shape[0] > CENTERS_SPARSE || (shape[0] == CENTERS_SPARSE) != matrix_is_sparse(like) ||
        shape[2] != like->columns)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored centres `%s` do not suit the features.", name);
    *centers = (Centers){(CentersLayout)shape[0], shape[1], shape[2], round_up_to_lanes(shape[1])};
    TRY(load_table(&part, centers));
    if (centers->layout == CENTERS_WIDE)
        TRY(panels_create(arena, &(Matrix){centers->count, centers->columns, centers->table}, NULL,
                          centers->count, 0, &centers->panels));
    TRY(BUNDLE_GET(&part, ".scales", centers->scales, centers->stride));
    return BUNDLE_GET(&part, ".norms", centers->norms, centers->stride);
}
