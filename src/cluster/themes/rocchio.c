/* Rocchio's classifier: a text goes to the theme whose centroid of weighted terms is nearest by cosine. */
#include "classifier.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"
#include "term_weights.h"

#include <string.h>

static float entry_weight(const Rocchio *rocchio, Entries counts, size_t entry) {
    return sublinear_tf(counts.values[entry]) * rocchio->term_weights[counts.indices[entry]];
}

static float inverse_length(const Rocchio *rocchio, Entries counts) {
    double square = 0;
    for (size_t entry = 0; entry < counts.count; entry++) {
        double weight = entry_weight(rocchio, counts, entry);
        square += weight * weight;
    }
    return square > 1e-60 ? (float)(1 / sqrt(square)) : 0;
}

/* Moves masses[terms] into the next row of `themes`. */
static void append_theme(Matrix *themes, size_t theme, float *masses) {
    size_t end = themes->starts[theme];
    for (uint32_t term = 0; term < themes->columns; term++)
        if (masses[term] > 0) {
            themes->indices[end] = term;
            themes->values[end++] = sqrtf(masses[term]);
            masses[term] = 0;
        }
    themes->starts[theme + 1] = end;
}

Status rocchio_learn(const Run *run, Arena *arena, const Matrix *counts, RowList rows, const int32_t *labels,
                     size_t k, Rocchio *rocchio) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix themes;
    Grouping grouping;
    float *masses;
    size_t stored = 0;
    for (size_t i = 0; i < rows.count; i++)
        stored += sparse_entries(counts, rows.rows[i]).count;
    stored = min_size(stored, k * counts->columns);
    TRY(group_by_label(&scratch, labels, rows.count, k, &grouping));
    TRY(ALLOC(&scratch, masses, counts->columns));
    TRY(matrix_create_sparse(&scratch, k, counts->columns, stored, &themes));
    for (size_t theme = 0; theme < k; theme++) {
        TRY(run_check(run));
        for (size_t member = grouping.starts[theme]; member < grouping.starts[theme + 1]; member++) {
            Entries entries = sparse_entries(counts, rows.rows[grouping.members[member]]);
            float scale = inverse_length(rocchio, entries);
            for (size_t entry = 0; entry < entries.count; entry++)
                masses[entries.indices[entry]] += scale * entry_weight(rocchio, entries, entry);
        }
        append_theme(&themes, theme, masses);
    }
    TRY(matrix_normalize_rows(run, &themes));
    return matrix_transpose(arena, &themes, &rocchio->table);
}

void rocchio_match(const Rocchio *rocchio, Entries counts, float *cosines) {
    memset(cosines, 0, rocchio->table.columns * sizeof *cosines);
    float scale = inverse_length(rocchio, counts);
    for (size_t entry = 0; entry < counts.count; entry++) {
        Entries themes = sparse_entries(&rocchio->table, counts.indices[entry]);
        float weight = scale * entry_weight(rocchio, counts, entry);
        /* The commonest terms are in every theme. */
        if (themes.count == rocchio->table.columns)
            vector_add_scaled(cosines, weight, themes.values, themes.count);
        else
            row_add_scaled(&rocchio->table, counts.indices[entry], weight, cosines);
    }
}

Status rocchio_save(const Rocchio *rocchio, Bundle *bundle) {
    TRY(BUNDLE_PUT(bundle, "term_weights", rocchio->term_weights, rocchio->table.rows));
    return matrix_save(&rocchio->table, "profiles", bundle);
}

Status rocchio_load(const Bundle *bundle, size_t terms, size_t k, Rocchio *rocchio) {
    TRY(BUNDLE_GET(bundle, "term_weights", rocchio->term_weights, terms));
    TRY(matrix_load(bundle, "profiles", &rocchio->table));
    if (rocchio->table.rows != terms || rocchio->table.columns != k)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored themes do not match the model's vocabulary.");
    return STATUS_OK;
}
