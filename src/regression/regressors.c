/* The matrices that a regression is run on. */
#include "kindred/regression/regression.h"

#include <math.h>

Status regressors_from_clusters(Arena *arena, const Assignments *assignments, size_t k, bool weighted,
                                const uint32_t *chosen, size_t count, Matrix *regressors) {
    if (weighted)
        return matrix_select(arena, &(Matrix){.columns = k, .values = assignments->weights}, chosen, count,
                             regressors);
    TRY(matrix_create_fixed_width(arena, count, 1, k, regressors));
    for (size_t i = 0; i < count; i++) {
        regressors->indices[i] = (uint32_t)assignments->labels[chosen[i]];
        regressors->values[i] = 1;
    }
    return STATUS_OK;
}

static Status term_proportions(Arena *arena, const Matrix *counts, const uint32_t *rows, size_t count,
                               Matrix *regressors) {
    TRY(matrix_select(arena, counts, rows, count, regressors));
    for (size_t row = 0; row < count; row++) {
        double total = row_sum(regressors, row);
        for (size_t entry = regressors->starts[row]; entry < regressors->starts[row + 1]; entry++)
            regressors->values[entry] = (float)(regressors->values[entry] / total);
    }
    return STATUS_OK;
}

/* Between 0 and 1 over the range, so that a float keeps the differences between large numbers. */
static void copy_numbers(const Column *column, const uint32_t *documents, size_t count, float *values,
                         size_t stride) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, column->numbers[documents[i]]);
        most = fmax(most, column->numbers[documents[i]]);
    }
    for (size_t i = 0; i < count && most > least; i++)
        values[i * stride] = (float)((column->numbers[documents[i]] - least) / (most - least));
}

static size_t columns_of(const Column *field) {
    return field->categorical && field->level_count > 0 ? field->level_count : 1;
}

static Status raw_fields(Arena *arena, const Dataset *dataset, const char *target, const uint32_t *documents,
                         size_t count, Matrix *regressors) {
    const Column **fields;
    size_t width = 0, columns = 0;
    TRY(ALLOC(arena, fields, dataset->column_count));
    for (size_t i = 0; i < dataset->column_count; i++)
        if (strcmp(dataset->columns[i].name, target) != 0) {
            fields[width++] = &dataset->columns[i];
            columns += columns_of(&dataset->columns[i]);
        }
    TRY(columns == width ? matrix_create(arena, count, width, regressors)
                         : matrix_create_fixed_width(arena, count, width, columns, regressors));
    for (size_t place = 0, first = 0; place < width; first += columns_of(fields[place++])) {
        const Column *field = fields[place];
        if (!field->categorical)
            copy_numbers(field, documents, count, regressors->values + place, width);
        for (size_t i = 0; i < count; i++) {
            int32_t code = field->categorical ? field->codes[documents[i]] : 0;
            if (field->categorical)
                regressors->values[i * width + place] = code >= 0;
            if (regressors->indices)
                regressors->indices[i * width + place] = (uint32_t)(first + (code > 0 ? code : 0));
        }
    }
    return STATUS_OK;
}

Status regressors_from_features(Arena *arena, const Dataset *dataset, const Features *features,
                                const char *target, const uint32_t *rows, size_t count, Matrix *regressors) {
    if (source_is_terms(features->source))
        return term_proportions(arena, &features->term_counts, rows, count, regressors);
    uint32_t *documents;
    TRY(ALLOC(arena, documents, count));
    for (size_t i = 0; i < count; i++)
        documents[i] = features->row_documents[rows[i]];
    if (features->source == SOURCE_FIELDS)
        return raw_fields(arena, dataset, target, documents, count, regressors);
    Matrix vectors = {.rows = dataset->count, .columns = dataset->dimensions, .values = dataset->vectors};
    return matrix_select(arena, &vectors, documents, count, regressors);
}
