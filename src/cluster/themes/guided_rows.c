#include "guided_rows.h"

#include <string.h>

static void append_row(Matrix *target, size_t row, Entries entries) {
    size_t start = matrix_row_start(target, row);
    memcpy(target->values + start, entries.values, entries.count * sizeof(float));
    if (!entries.indices)
        return;
    memcpy(target->indices + start, entries.indices, entries.count * sizeof(uint32_t));
    target->starts[row + 1] = start + entries.count;
}

static Status join(Arena *arena, const Matrix *first, RowList rows, const Matrix *second, Matrix *joined) {
    if (first->columns == 0)
        return STATUS_OK;
    size_t count = rows.count + second->rows, stored = matrix_stored(second);
    for (size_t i = 0; i < rows.count; i++)
        stored += matrix_entries(first, rows.rows[i]).count;
    TRY(matrix_is_sparse(first) ? matrix_create_sparse(arena, count, first->columns, stored, joined)
                                : matrix_create(arena, count, first->columns, joined));
    for (size_t i = 0; i < count; i++)
        append_row(joined, i,
                   i < rows.count ? matrix_entries(first, rows.rows[i])
                                  : matrix_entries(second, i - rows.count));
    return STATUS_OK;
}

Status guided_rows_join(Arena *arena, const ThemeData *data, RowList rows, const Guides *guides,
                        ThemeData *joined) {
    *joined = (ThemeData){.from_text = data->from_text, .mapped = data->mapped};
    if (data->unknown_terms) {
        uint32_t *unknown, *documents;
        TRY(ALLOC(arena, unknown, rows.count + guides->count));
        TRY(all_rows(arena, rows.count + guides->count, &documents));
        for (size_t i = 0; i < rows.count; i++)
            unknown[i] = (uint32_t)unknown_terms(data, rows.rows[i]);
        joined->unknown_terms = unknown;
        joined->row_documents = documents;
    }
    TRY(join(arena, &data->counts, rows, &guides->counts, &joined->counts));
    return join(arena, &data->vectors, rows, &guides->vectors, &joined->vectors);
}

Status guided_rows_center(Arena *arena, const Matrix *vectors, RowList rows, const Embedding *embedding,
                          Matrix *directions) {
    TRY(matrix_select(arena, vectors, rows.rows, rows.count, directions));
    for (size_t row = 0; row < rows.count; row++) {
        float *direction = matrix_row(directions, row);
        if (!has_vector(directions, row))
            continue;
        vector_normalize(direction, vectors->columns);
        vector_add_scaled(direction, -1, embedding->vector_mean, vectors->columns);
        vector_normalize(direction, vectors->columns);
    }
    return STATUS_OK;
}
