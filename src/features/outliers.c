/* Rows that a typing error or a sentinel such as 9999999 puts far beyond the rest of a column. They are known
 * by the empty stretch that parts them from it, which a long tail does not have and standardising would hide.
 */
#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>
#include <stdlib.h>

enum {
    PROBES = 1000,    /* evenly spaced rows, which say where a column's tails begin */
    TAIL_ONE_IN = 20, /* outliers are looked for in this share of the rows at either end */
    LAST_VALUES = 10, /* show how quickly a tail thins out */
    LEAST_GROUP = 5,  /* far rows that can be a cluster */
    RARE_ONE_IN = 4,  /* if more rows than this are far out somewhere, none is set aside */
};

/* A gap must exceed both: in spans of the values before it, and of the last few of those. */
static const double COLUMN_SPANS = 2, TAIL_SPANS = 10;

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How far the next value may lie beyond tail[last]. A column of nearly all one value sets no limit. */
static double reach(const double *tail, size_t last, double other_end) {
    double earlier = tail[last - min_size(last, LAST_VALUES)];
    return earlier > other_end
               ? fmax(COLUMN_SPANS * (tail[last] - other_end), TAIL_SPANS * (tail[last] - earlier))
               : INFINITY;
}

/* Far values are a real group if they vary, unlike a sentinel, and are nearer each other than to `edge`,
 * unlike typing errors. */
static bool is_group(const double *values, size_t count, double edge) {
    size_t last = count - 1;
    double median = values[last / 2], low = values[last / 10], high = values[last - last / 10];
    return count >= LEAST_GROUP && values[last / 4] < median && median < values[last - last / 4] &&
           high - low < low - edge;
}

/* tail[count] ascends from the edge of the column's middle. Strips far runs from its end, up to a group. */
static double upper_fence(const double *tail, size_t count, double other_end) {
    for (size_t first = count - 1; first > 0; first--) {
        if (tail[first] - tail[first - 1] <= reach(tail, first - 1, other_end))
            continue;
        if (is_group(tail + first, count - first, tail[first - 1]))
            break;
        count = first;
    }
    return tail[count - 1] + reach(tail, count - 1, other_end);
}

/* The low tail is negated, and so treated as the high one is. */
static Status fence_column(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Pass *pass = context;
    size_t rows = pass->features->rows, probes = min_size(rows, PROBES), column = chunk.index;
    double probed[PROBES], *tails[2];
    for (size_t i = 0; i < probes; i++)
        probed[i] = dense_value(pass, i * rows / probes, column);
    qsort(probed, probes, sizeof *probed, compare_values);
    double low = probed[probes / TAIL_ONE_IN], high = probed[probes - 1 - probes / TAIL_ONE_IN];
    size_t counts[2] = {1, 1};
    TRY(ALLOC(&scratch, tails[0], rows));
    TRY(ALLOC(&scratch, tails[1], rows));
    *tails[0] = -low;
    *tails[1] = high;
    for (size_t row = 0; row < rows; row++) {
        double value = dense_value(pass, row, column);
        if (value < low)
            tails[0][counts[0]++] = -value;
        if (value > high)
            tails[1][counts[1]++] = value;
    }
    for (size_t side = 0; side < 2; side++)
        qsort(tails[side], counts[side], sizeof(double), compare_values);
    pass->learner->fences[2 * column] = -upper_fence(tails[0], counts[0], -high);
    pass->learner->fences[2 * column + 1] = upper_fence(tails[1], counts[1], low);
    return STATUS_OK;
}

/* The first column in which the row is beyond a fence, or `columns`. */
static size_t far_column(const Pass *pass, size_t row, size_t columns) {
    const double *fences = pass->vectorizer->fences;
    for (size_t column = 0; column < columns; column++) {
        double value = dense_value(pass, row, column);
        if (value < fences[2 * column] || value > fences[2 * column + 1])
            return column;
    }
    return columns;
}

Status outliers_fit(Pass *pass) {
    const Features *features = pass->features;
    Vectorizer *vectorizer = pass->learner;
    size_t columns = vectorizer->columns, count = 0, first = columns;
    if (features->source == SOURCE_VECTOR && columns >= LEAST_EMBEDDING)
        return STATUS_OK;
    TRY(ALLOC(pass->arena, vectorizer->fences, 2 * columns));
    Run quiet = run_stage(pass->run, NULL, 0, 0);
    TRY(parallel_for(&quiet, columns, 1, fence_column, pass));
    for (size_t row = 0; row < features->rows; row++) {
        size_t column = far_column(pass, row, columns);
        count += column < columns;
        first = min_size(first, column);
    }
    if (count == 0 || count * RARE_ONE_IN > features->rows) {
        vectorizer->fences = NULL;
        return STATUS_OK;
    }
    run_warn(
        pass->run,
        "Outliers, far from the rest in a column such as `%.80s`, have no cluster: %zu of %zu documents. "
        "To cluster them too, set `features.outliers` to `keep`.",
        pass->fields.numeric_count ? pass->fields.numeric[first]->name : "vector", count,
        features->documents);
    return STATUS_OK;
}

void outliers_set_aside(const Pass *pass) {
    Features *features = pass->features;
    size_t columns = pass->vectorizer->columns, kept = 0;
    for (size_t row = 0; row < features->rows; row++)
        if (far_column(pass, row, columns) < columns)
            features->reasons[features->row_documents[row]] = REASON_OUTLIER;
        else
            features->row_documents[kept++] = features->row_documents[row];
    features->rows = kept;
}
