#include "kindred/features/subset.h"

Status features_select_rows(Arena *arena, const Features *features, const uint32_t *rows, size_t count,
                            Features *selected) {
    Features some = *features;
    some.rows = count;
    TRY(matrix_select(arena, &features->matrix, rows, count, &some.matrix));
    TRY(matrix_select(arena, &features->term_counts, rows, count, &some.term_counts));
    TRY(ALLOC(arena, some.row_documents, count));
    for (size_t i = 0; i < count; i++)
        some.row_documents[i] = features->row_documents[rows[i]];
    TRY(COPY(arena, some.categories, features->categories, features->category_count));
    for (size_t category = 0; category < features->category_count; category++) {
        TRY(ALLOC(arena, some.categories[category].codes, count));
        for (size_t i = 0; i < count; i++)
            some.categories[category].codes[i] = features->categories[category].codes[rows[i]];
    }
    *selected = some;
    return STATUS_OK;
}
