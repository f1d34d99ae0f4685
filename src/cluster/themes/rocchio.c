/* Rocchio's classifier: a text goes to the theme whose centroid of weighted terms is nearest by cosine. */
#include "classifier.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/row_groups.h"
#include "kindred/linalg/vector.h"
#include "term_weights.h"

#include <string.h>

KERNEL_INLINE float entry_weight(const Rocchio *rocchio, Entries counts, size_t entry) {
    return sublinear_tf(counts.values[entry]) * rocchio->term_weights[counts.indices[entry]];
}

KERNEL_INLINE float inverse_length(const Rocchio *rocchio, Entries counts) {
    double square = 0;
    for (size_t entry = 0; entry < counts.count; entry++) {
        double weight = entry_weight(rocchio, counts, entry);
        square += weight * weight;
    }
    return square > 1e-60 ? (float)(1 / sqrt(square)) : 0;
}

static void add_unit_row(const void *rocchio, Entries counts, float *masses) {
    float scale = inverse_length(rocchio, counts);
    for (size_t entry = 0; entry < counts.count; entry++)
        masses[counts.indices[entry]] += scale * entry_weight(rocchio, counts, entry);
}

Status rocchio_learn(const Run *run, Arena *arena, const Matrix *counts, RowList rows, const int32_t *labels,
                     size_t k, Rocchio *rocchio) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix themes;
    Grouping groups;
    TRY(group_by_label(&scratch, labels, rows.count, k, &groups));
    TRY(rows_sum_by_group(run, &scratch, counts, rows.rows, &groups, add_unit_row, rocchio, &themes));
    for (size_t entry = 0; entry < matrix_stored(&themes); entry++)
        themes.values[entry] = sqrtf(themes.values[entry]);
    TRY(matrix_normalize_rows(run, &themes));
    return matrix_transpose(arena, &themes, &rocchio->table);
}

/* A term in this share of the themes is quicker to add as a dense row, at four times the bytes at most. */
enum { COMMON_ONE_IN = 8 };

static bool is_common(const Matrix *table, size_t term) {
    return sparse_entries(table, term).count * COMMON_ONE_IN >= table->columns;
}

Status rocchio_prepare(Arena *arena, size_t rows, Rocchio *rocchio) {
    const Matrix *table = &rocchio->table;
    size_t common = 0, k = table->columns;
    float *line;
    if (!k || rows * k < matrix_stored(table))
        return STATUS_OK;
    for (size_t term = 0; term < table->rows; term++)
        common += is_common(table, term);
    TRY(ALLOC(arena, line, common * k));
    TRY(ALLOC(arena, rocchio->dense_rows, table->rows));
    for (size_t term = 0; term < table->rows; term++)
        if (is_common(table, term)) {
            row_add_scaled(table, term, 1, line);
            rocchio->dense_rows[term] = line;
            line += k;
        }
    return STATUS_OK;
}

/* Whether a term is common cannot be guessed, and each wrong guess would otherwise wait for memory. */
KERNEL_INLINE void prefetch_terms(const Rocchio *rocchio, Entries counts) {
    for (size_t entry = 0; rocchio->dense_rows && entry < counts.count; entry++) {
        Entries themes = sparse_entries(&rocchio->table, counts.indices[entry]);
        const float *line = rocchio->dense_rows[counts.indices[entry]];
        __builtin_prefetch(line ? line : themes.values);
        __builtin_prefetch(line ? (const void *)(line + LANE_COUNT) : themes.indices);
    }
}

/* One kernel, so that a dense row and a sparse one round alike. */
KERNEL void rocchio_match(const Rocchio *rocchio, Entries counts, float *cosines) {
    size_t k = rocchio->table.columns;
    prefetch_terms(rocchio, counts);
    memset(cosines, 0, k * sizeof *cosines);
    float scale = inverse_length(rocchio, counts);
    for (size_t entry = 0; entry < counts.count; entry++) {
        uint32_t term = counts.indices[entry];
        float weight = scale * entry_weight(rocchio, counts, entry);
        const float *line = rocchio->dense_rows ? rocchio->dense_rows[term] : NULL;
        if (line) {
#pragma omp simd
            for (size_t theme = 0; theme < k; theme++)
                cosines[theme] += weight * line[theme];
            continue;
        }
        Entries themes = sparse_entries(&rocchio->table, term);
        for (size_t i = 0; i < themes.count; i++)
            cosines[themes.indices[i]] += weight * themes.values[i];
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
