/* Centring and scaling, in double precision, before values become floats. */
#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/prefetch.h"

#include <math.h>

enum { VALUES_A_CHUNK = 65536, COLUMNS_A_CHUNK = 16, ROWS_AHEAD = 24 };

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
    const Pass *pass = context;
    Moments all[COLUMNS_A_CHUNK];
    for (size_t column = chunk.begin; column < chunk.end; column++)
        all[column - chunk.begin] = (Moments){dense_value(pass, 0, column)};
    for (size_t row = 1; row < pass->features->rows; row++)
        for (size_t column = chunk.begin; column < chunk.end; column++)
            add_value(&all[column - chunk.begin], dense_value(pass, row, column));

    double rows = (double)pass->features->rows;
    bool standardize = pass->vectorizer->options.standardize == 1;
    for (size_t column = chunk.begin; column < chunk.end; column++) {
        Moments moments = all[column - chunk.begin];
        double mean = moments.first + moments.widest * (moments.sum / rows);
        double squares = moments.squares - moments.sum * moments.sum / rows;
        double deviation = squares > 0 ? moments.widest * sqrt(squares / (rows - 1)) : 0;
        bool centre = standardize || fabs(mean) > FAR_FROM_ZERO * (deviation ? deviation : 1);
        pass->vectorizer->origins[column] = centre ? mean : 0;
        pass->vectorizer->scales[column] = standardize && deviation ? deviation : 1;
    }
    return STATUS_OK;
}

Status scaling_fit_dense(Pass *pass) {
    Vectorizer *vectorizer = pass->learner;
    TRY(ALLOC(pass->arena, vectorizer->origins, vectorizer->columns));
    TRY(ALLOC(pass->arena, vectorizer->scales, vectorizer->columns));
    /* A field is an array of its own, whereas a vector's neighbouring columns share a cache line. */
    return parallel_for(pass->run, vectorizer->columns, pass->fields.numeric_count ? 1 : COLUMNS_A_CHUNK,
                        measure_columns, pass);
}

static Status refuse_value(const Pass *pass, size_t row, size_t column) {
    const Dataset *dataset = pass->dataset;
    const char *name = pass->fields.numeric_count ? pass->fields.numeric[column]->name : "vector";
    Str id = dataset->ids ? dataset->ids[pass->features->row_documents[row]] : STR("");
    return FAIL_FIELD(
        STATUS_INVALID, "value_too_large", name,
        "`%.80s` of document `%.*s` is %g, too large to cluster: after any scaling a value must be "
        "within %g of zero. Correct it, or fit with `standardize`.",
        name, STR_ARG(id), dense_value(pass, row, column), LARGEST_VALUE);
}

KERNEL static Status fill_rows(void *context, Chunk chunk) {
    const Pass *pass = context;
    const double *origins = pass->vectorizer->origins, *scales = pass->vectorizer->scales;
    const Matrix *matrix = &pass->features->matrix;
    const uint32_t *documents = pass->features->row_documents;
    size_t columns = matrix->columns;
    Matrix vectors = {pass->dataset->count, columns, pass->dataset->vectors};
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float *target = matrix_row(matrix, row);
        if (!origins) {
            prefetch_row(&vectors, documents[min_size(row + ROWS_AHEAD, matrix->rows - 1)]);
            memcpy(target, matrix_row(&vectors, documents[row]), columns * sizeof *target);
        }
        for (size_t column = 0; origins && column < columns; column++)
            target[column] = (float)((dense_value(pass, row, column) - origins[column]) / scales[column]);
    }
    float *values = matrix_row(matrix, chunk.begin);
    size_t count = (chunk.end - chunk.begin) * columns;
    int in_range = 1;
    for (size_t at = 0; at < count; at++)
        in_range &= fabsf(values[at]) <= (float)LARGEST_VALUE;
    for (size_t at = 0; !in_range && at < count; at++) {
        if (fabsf(values[at]) <= (float)LARGEST_VALUE)
            continue;
        if (pass->learner)
            return refuse_value(pass, chunk.begin + at / columns, at % columns);
        /* A new document is merely far away, and must not fail those that come with it. */
        values[at] = copysignf((float)LARGEST_VALUE, values[at]);
    }
    return STATUS_OK;
}

Status scaling_apply_dense(Pass *pass) {
    size_t rows = pass->features->rows, columns = pass->vectorizer->columns;
    TRY(matrix_create(pass->arena, rows, columns, &pass->features->matrix));
    return columns ? parallel_for(pass->run, rows, max_size(1, VALUES_A_CHUNK / columns), fill_rows, pass)
                   : STATUS_OK;
}
