/* Pearson's statistic over its degrees of freedom: 1 if the counts vary only as the model says.
 *
 * A cell adds (x - m q)^2 / (m q (1 - q)), which is (x^2 - 2 x m q) / (m q (1 - q)) + m q + m q^2 / (1 - q).
 * The first part is over stored counts and the second sums to the tokens, so both are exact. The small third
 * part and the number of cells that expect a count need every cell; past a budget, they come from a sample
 * of the rows. */
#include "topic_model.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* The sample of rows has about CELL_BUDGET cells, and at least LEAST_SAMPLE rows. */
enum { CELL_BUDGET = 1 << 25, LEAST_SAMPLE = 1024, ROWS_PER_CHUNK = 64, TERMS_PER_TILE = 512 };

/* A cell that expects less adds no degree of freedom. */
static const float LEAST_EXPECTED_COUNT = 0.01F;

typedef struct {
    double stored;            /* over every row */
    double remainder, tokens; /* the rest, over the sample */
    size_t rows, expecting_cells;
} Sums;

typedef struct {
    const Matrix *counts;
    const TopicModel *model;
    size_t spacing; /* the sample is one chunk in every so many */
    float *tiles;   /* [threads][ROWS_PER_CHUNK][TERMS_PER_TILE] */
    Sums *sums;     /* [chunks] */
} Pearson;

static double stored_part(const Pearson *pearson, size_t row) {
    const Matrix *counts = pearson->counts;
    const TopicModel *model = pearson->model;
    double tokens = row_sum(counts, row), sum = 0;
    for (size_t entry = counts->starts[row]; entry < counts->starts[row + 1]; entry++) {
        double x = counts->values[entry];
        double q =
            vector_dot(matrix_row(&model->weights, row),
                       matrix_row(&model->probabilities, counts->indices[entry]), model->weights.columns);
        sum += x * (x - 2 * tokens * q) / (tokens * q * (1 - q));
    }
    return sum;
}

KERNEL static void add_cells(const float *q, size_t count, float tokens, Sums *sums) {
    float remainder = 0;
    int expecting = 0;
#pragma omp simd reduction(+ : remainder, expecting)
    for (size_t i = 0; i < count; i++) {
        remainder += q[i] * q[i] / (1 - q[i]);
        expecting += tokens * q[i] > LEAST_EXPECTED_COUNT;
    }
    sums->remainder += (double)tokens * remainder;
    sums->expecting_cells += (size_t)expecting;
}

static void add_every_cell(const Pearson *pearson, Chunk chunk, Sums *sums) {
    const Matrix *weights = &pearson->model->weights, *probabilities = &pearson->model->probabilities;
    float *tile = pearson->tiles + chunk.worker * ROWS_PER_CHUNK * TERMS_PER_TILE, tokens[ROWS_PER_CHUNK];
    size_t rows = chunk.end - chunk.begin;
    for (size_t i = 0; i < rows; i++)
        sums->tokens += tokens[i] = (float)row_sum(pearson->counts, chunk.begin + i);
    for (size_t first = 0; first < probabilities->rows; first += TERMS_PER_TILE) {
        size_t terms = min_size(TERMS_PER_TILE, probabilities->rows - first);
        dense_multiply(rows, terms, pearson->model->k, 1,
                       (Operand){matrix_row(weights, chunk.begin), weights->columns, false},
                       (Operand){matrix_row(probabilities, first), probabilities->columns, true}, 0, tile,
                       TERMS_PER_TILE);
        for (size_t i = 0; i < rows; i++)
            add_cells(tile + i * TERMS_PER_TILE, terms, tokens[i], sums);
    }
    sums->rows = rows;
}

static Status sum_rows(void *context, Chunk chunk) {
    const Pearson *pearson = context;
    Sums sums = {0};
    for (size_t row = chunk.begin; row < chunk.end; row++)
        sums.stored += stored_part(pearson, row);
    if (chunk.index % pearson->spacing == 0)
        add_every_cell(pearson, chunk, &sums);
    pearson->sums[chunk.index] = sums;
    return STATUS_OK;
}

Status topics_dispersion(const Run *run, const TopicCounts *counts, const TopicModel *model,
                         Figures *figures) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = counts->by_document.rows, terms = counts->by_term.rows;
    size_t chunks = chunk_count(rows, ROWS_PER_CHUNK);
    Pearson pearson = {.counts = &counts->by_document,
                       .model = model,
                       .spacing = chunk_count(rows, max_size(LEAST_SAMPLE, CELL_BUDGET / terms))};
    TRY(ALLOC(&scratch, pearson.tiles, run_threads(run) * ROWS_PER_CHUNK * TERMS_PER_TILE));
    TRY(ALLOC(&scratch, pearson.sums, chunks));
    TRY(parallel_for(run, rows, ROWS_PER_CHUNK, sum_rows, &pearson));
    Sums total = {0};
    for (size_t i = 0; i < chunks; i++) {
        total.stored += pearson.sums[i].stored;
        total.remainder += pearson.sums[i].remainder;
        total.tokens += pearson.sums[i].tokens;
        total.rows += pearson.sums[i].rows;
        total.expecting_cells += pearson.sums[i].expecting_cells;
    }
    double statistic = total.stored + counts->tokens * (1 + total.remainder / total.tokens);
    double freedom = (double)total.expecting_cells * (double)rows / (double)total.rows -
                     (double)(terms + rows * (model->k - 1) + model->k * (terms - 1));
    figures->dispersion = freedom > 0 && isfinite(statistic) ? statistic / freedom : NAN;
    return STATUS_OK;
}
