/* Centring and scaling, in double precision, before values become floats. */
#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>

enum { VALUES_A_CHUNK = 65536, COLUMNS_A_CHUNK = 16 };

/* A field whose mean is this many deviations from zero is centred even if it is not standardised. */
static const double FAR_FROM_ZERO = 100;

/* Sums of squares of such values still fit a float. */
static const double LARGEST_VALUE = 1e15;

Status scaling_fit_sparse(Arena *arena, const Matrix *matrix, Vectorizer *vectorizer) {
    SCOPED(arena_free) Arena scratch = {0};
    double *means, *scales, rows = (double)matrix->rows;
    uint32_t *filled;
    TRY(ALLOC(arena, means, matrix->columns));
    TRY(ALLOC(arena, scales, matrix->columns));
    TRY(ALLOC(&scratch, filled, matrix->columns));
    for (size_t at = 0; at < matrix_stored(matrix); at++) {
        means[matrix->indices[at]] += matrix->values[at];
        filled[matrix->indices[at]]++;
    }
    for (size_t column = 0; column < matrix->columns; column++)
        means[column] /= rows;
    for (size_t at = 0; at < matrix_stored(matrix); at++) {
        double deviation = matrix->values[at] - means[matrix->indices[at]];
        scales[matrix->indices[at]] += deviation * deviation;
    }
    for (size_t column = 0; column < matrix->columns; column++) {
        double squares = scales[column] + (rows - filled[column]) * means[column] * means[column];
        scales[column] = squares > 0 ? sqrt(squares / (rows - 1)) : 1;
    }
    vectorizer->origins = means;
    vectorizer->scales = scales;
    return STATUS_OK;
}

Status scaling_apply_sparse(Arena *arena, const Vectorizer *vectorizer, Matrix *matrix) {
    TRY(ALLOC(arena, matrix->shift, matrix->columns));
    for (size_t column = 0; column < matrix->columns; column++)
        matrix->shift[column] = (float)(vectorizer->origins[column] / vectorizer->scales[column]);
    for (size_t at = 0; at < matrix_stored(matrix); at++)
        matrix->values[at] = (float)(matrix->values[at] / vectorizer->scales[matrix->indices[at]]);
    return STATUS_OK;
}

typedef struct {
    const Dataset *dataset;
    const FieldSet *fields;
    const Features *features;
    const Vectorizer *vectorizer;
    bool standardize, fitting;
} Scaling;

static inline double value_at(const Scaling *scaling, size_t row, size_t column) {
    return dense_value(scaling->dataset, scaling->fields, scaling->features->row_documents[row], column);
}

/* Differences from the first value make a constant column exactly constant. They are summed as shares of
 * the widest so far, so that no square overflows or vanishes. */
typedef struct {
    double first, widest, sum, squares;
} Moments;

static inline void add_value(Moments *moments, double value) {
    double difference = value - moments->first;
    if (fabs(difference) > moments->widest) {
        double shrink = moments->widest / fabs(difference);
        *moments = (Moments){moments->first, fabs(difference), moments->sum * shrink,
                             moments->squares * shrink * shrink};
    }
    double share = difference ? difference / moments->widest : 0;
    moments->sum += share;
    moments->squares += share * share;
}

static Status measure_columns(void *context, Chunk chunk) {
    const Scaling *scaling = context;
    Moments all[COLUMNS_A_CHUNK];
    for (size_t column = chunk.begin; column < chunk.end; column++)
        all[column - chunk.begin] = (Moments){value_at(scaling, 0, column)};
    for (size_t row = 1; row < scaling->features->rows; row++)
        for (size_t column = chunk.begin; column < chunk.end; column++)
            add_value(&all[column - chunk.begin], value_at(scaling, row, column));

    double rows = (double)scaling->features->rows;
    for (size_t column = chunk.begin; column < chunk.end; column++) {
        Moments moments = all[column - chunk.begin];
        double mean = moments.first + moments.widest * (moments.sum / rows);
        double squares = moments.squares - moments.sum * moments.sum / rows;
        double deviation = squares > 0 ? moments.widest * sqrt(squares / (rows - 1)) : 0;
        bool centre = scaling->standardize || fabs(mean) > FAR_FROM_ZERO * (deviation ? deviation : 1);
        scaling->vectorizer->origins[column] = centre ? mean : 0;
        scaling->vectorizer->scales[column] = scaling->standardize && deviation ? deviation : 1;
    }
    return STATUS_OK;
}

Status scaling_fit_dense(const Run *run, Arena *arena, const Dataset *dataset, const FieldSet *fields,
                         const Features *features, bool standardize, Vectorizer *vectorizer) {
    TRY(ALLOC(arena, vectorizer->origins, vectorizer->columns));
    TRY(ALLOC(arena, vectorizer->scales, vectorizer->columns));
    /* A field is an array of its own, whereas a vector's neighbouring columns share a cache line. */
    return parallel_for(run, vectorizer->columns, fields->numeric_count ? 1 : COLUMNS_A_CHUNK,
                        measure_columns, &(Scaling){dataset, fields, features, vectorizer, standardize});
}

static Status refuse_value(const Scaling *scaling, size_t row, size_t column) {
    const Dataset *dataset = scaling->dataset;
    const char *name = scaling->fields->numeric_count ? scaling->fields->numeric[column]->name : "vector";
    Str id = dataset->ids ? dataset->ids[scaling->features->row_documents[row]] : STR("");
    return FAIL_FIELD(
        STATUS_INVALID, "value_too_large", name,
        "`%.80s` of document `%.*s` is %g, too large to cluster: after any scaling a value must be "
        "within %g of zero. Correct it, or fit with `standardize`.",
        name, STR_ARG(id), value_at(scaling, row, column), LARGEST_VALUE);
}

static Status fill_rows(void *context, Chunk chunk) {
    const Scaling *scaling = context;
    const double *origins = scaling->vectorizer->origins, *scales = scaling->vectorizer->scales;
    const Matrix *matrix = &scaling->features->matrix;
    size_t columns = matrix->columns;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float *target = matrix_row(matrix, row);
        if (!origins)
            memcpy(target, scaling->dataset->vectors + scaling->features->row_documents[row] * columns,
                   columns * sizeof *target);
        for (size_t column = 0; origins && column < columns; column++)
            target[column] = (float)((value_at(scaling, row, column) - origins[column]) / scales[column]);
    }
    float *values = matrix_row(matrix, chunk.begin);
    size_t count = (chunk.end - chunk.begin) * columns;
    int in_range = 1;
    for (size_t at = 0; at < count; at++)
        in_range &= fabsf(values[at]) <= (float)LARGEST_VALUE;
    for (size_t at = 0; !in_range && at < count; at++) {
        if (fabsf(values[at]) <= (float)LARGEST_VALUE)
            continue;
        if (scaling->fitting)
            return refuse_value(scaling, chunk.begin + at / columns, at % columns);
        /* A new document is merely far away, and must not fail those that come with it. */
        values[at] = copysignf((float)LARGEST_VALUE, values[at]);
    }
    return STATUS_OK;
}

Status scaling_apply_dense(const Run *run, Arena *arena, const Dataset *dataset, const FieldSet *fields,
                           const Vectorizer *vectorizer, bool fitting, Features *features) {
    TRY(matrix_create(arena, features->rows, vectorizer->columns, &features->matrix));
    if (!vectorizer->columns)
        return STATUS_OK;
    return parallel_for(run, features->rows, max_size(1, VALUES_A_CHUNK / vectorizer->columns), fill_rows,
                        &(Scaling){dataset, fields, features, vectorizer, .fitting = fitting});
}
