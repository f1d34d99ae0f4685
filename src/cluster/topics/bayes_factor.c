/* The Laplace approximation to the log Bayes factor against a single topic, with the block-diagonal Hessian
 * and the constants of Taddy (2012), so that figures compare with published ones.
 *
 * With r the shares of the topics in one count x, and D a diagonal, each block's determinant follows from
 * det(D + sum x r r'). For a term, D = a I and the rest is a factor of 1 / theta^2 for each topic. For a
 * document of m tokens and c terms whose weights are at their mode, D = (c - 1) w + 1/K, and the result is
 * c + m times the determinant in logit space. That matrix is positive definite by construction, and with
 * fewer counts than topics its determinant comes from one as small as the counts are few. */
#include "topic_model.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>

enum { BLOCKS_PER_CHUNK = 64, BATCH = 32 };

/* A flatter block counts as this, and a smaller weight adds no dimension to the volume. */
static const double LEAST_LOG_DETERMINANT = -10;
static const float LEAST_COUNTED_WEIGHT = 0.01F;

typedef struct {
    double log_likelihood, log_prior, log_determinant;
    size_t curved_blocks, counted_weights;
} Sums;

/* One side of the model: a block for each row of `counts`. */
typedef struct {
    const Run *run;
    const Matrix *counts, *own, *others;
    size_t k, batch;
    bool documents;
    double *scratch; /* [threads][scratch_size()] */
    Sums *sums;      /* [chunks] */
} Side;

static size_t scratch_size(const Side *side) {
    return side->own->columns * (side->own->columns + side->batch + 1);
}

/* Of the upper triangle of matrix[size][stride], by elimination, which destroys it. No pivot is below 1. */
KERNEL_INLINE double log_determinant(double *matrix, size_t size, size_t stride) {
    double sum = 0, product = 1;
    for (size_t i = 0; i < size; i++) {
        const double *pivot_row = matrix + i * stride;
        double pivot = pivot_row[i] > 1 ? pivot_row[i] : 1, inverse = 1 / pivot;
        for (size_t j = i + 1; j < size; j++) {
            double factor = pivot_row[j] * inverse, *row = matrix + j * stride;
            for (size_t block = j / FLOAT8_LANES * FLOAT8_LANES; block < size; block += FLOAT8_LANES)
#pragma omp simd
                for (size_t h = block; h < block + FLOAT8_LANES; h++)
                    row[h] -= factor * pivot_row[h];
        }
        product *= pivot;
        if (product > 1e200) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

/* Fills shares[count][stride] with sqrt(x) r times `scales`, and returns sum x ln q. */
KERNEL_INLINE double fill_shares(const Side *side, size_t row, size_t first, size_t count,
                                 const double *scales, double *shares) {
    size_t stride = side->own->columns;
    const Float8 *own = (const Float8 *)matrix_row(side->own, row);
    double log_likelihood = 0;
    for (size_t i = 0; i < count; i++) {
        const Float8 *other = (const Float8 *)matrix_row(side->others, side->counts->indices[first + i]);
        Float8 sum = {0};
        for (size_t b = 0; b < stride / FLOAT8_LANES; b++)
            sum += own[b] * other[b];
        float q = float8_sum(sum), x = side->counts->values[first + i];
        double factor = sqrtf(x) / q;
        for (size_t b = 0; b < stride / FLOAT8_LANES; b++)
#pragma omp simd
            for (size_t h = 0; h < FLOAT8_LANES; h++)
                shares[i * stride + b * FLOAT8_LANES + h] =
                    factor * scales[b * FLOAT8_LANES + h] * other[b][h];
        log_likelihood += side->documents ? x * logf(q) : 0;
    }
    return log_likelihood;
}

/* Adds shares' shares to the upper triangle of gram[k][stride], four rows by eight columns at a time. */
KERNEL_INLINE void add_topic_gram(const double *shares, size_t count, size_t k, size_t stride, double *gram) {
    enum { TILE = 4 };
    for (size_t top = 0; top < k; top += TILE)
        for (size_t left = top / FLOAT8_LANES * FLOAT8_LANES; left < stride; left += FLOAT8_LANES) {
            double tile[TILE][FLOAT8_LANES] = {{0}};
            for (const double *row = shares; row < shares + count * stride; row += stride)
#pragma GCC unroll 4
                for (size_t i = 0; i < TILE; i++)
#pragma omp simd
                    for (size_t h = 0; h < FLOAT8_LANES; h++)
                        tile[i][h] += row[top + i] * row[left + h];
            for (size_t i = 0; i < TILE; i++)
#pragma omp simd
                for (size_t h = 0; h < FLOAT8_LANES; h++)
                    gram[(top + i) * stride + left + h] += tile[i][h];
        }
}

KERNEL_INLINE void add_entry_gram(const double *shares, size_t count, size_t stride, double *gram) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t h = 0; h < stride; h++)
                sum += shares[i * stride + h] * shares[j * stride + h];
            gram[i * stride + j] += sum;
        }
}

/* ln det(I + S'S), where S holds sqrt(x) r / sqrt(D); `scales` is the row's own parameters over sqrt(D). */
KERNEL static Status log_gain(const Side *side, size_t row, const double *scales, double *scratch,
                              double *gain, Sums *sums) {
    size_t stride = side->own->columns, first = side->counts->starts[row];
    size_t length = side->counts->starts[row + 1] - first;
    bool few = 2 * length <= side->k;
    size_t size = few ? length : side->k;
    double *gram = scratch, *shares = scratch + stride * stride;
    memset(gram, 0, (few ? size : stride) * stride * sizeof *gram);
    for (size_t i = 0; i < size; i++)
        gram[i * stride + i] = 1;
    for (size_t done = 0; done < length; done += side->batch) {
        size_t count = min_size(side->batch, length - done);
        if (done > 0)
            TRY(run_check(side->run));
        sums->log_likelihood += fill_shares(side, row, first + done, count, scales, shares);
        if (few)
            add_entry_gram(shares, count, stride, gram);
        else
            add_topic_gram(shares, count, side->k, stride, gram);
    }
    *gain = log_determinant(gram, size, stride);
    return STATUS_OK;
}

static Status measure_block(const Side *side, size_t row, double *scratch, Sums *sums) {
    const Matrix *counts = side->counts;
    const float *own = matrix_row(side->own, row);
    double prior = side->documents ? weight_prior(side->k) : term_prior(side->k, counts->rows);
    double distinct = (double)(counts->starts[row + 1] - counts->starts[row]);
    double *scales = scratch, log_own = 0, log_block = 0, gain;
    for (size_t topic = 0; topic < side->k; topic++) {
        double diagonal = prior + (side->documents ? (distinct - 1) * own[topic] : 0);
        scales[topic] = own[topic] / sqrt(diagonal);
        log_own += logf(own[topic]);
        log_block += logf((float)diagonal);
        sums->counted_weights += own[topic] > LEAST_COUNTED_WEIGHT;
    }
    TRY(log_gain(side, row, scales, scratch + side->own->columns, &gain, sums));
    log_block += gain - (side->documents ? log(distinct + row_sum(counts, row)) : 2 * log_own);
    sums->log_prior += prior * log_own;
    sums->log_determinant += fmax(log_block, LEAST_LOG_DETERMINANT);
    sums->curved_blocks += log_block > LEAST_LOG_DETERMINANT;
    return STATUS_OK;
}

static Status measure_blocks(void *context, Chunk chunk) {
    const Side *side = context;
    Sums sums = {0};
    for (size_t row = chunk.begin; row < chunk.end; row++)
        TRY(measure_block(side, row, side->scratch + chunk.worker * scratch_size(side), &sums));
    side->sums[chunk.index] = sums;
    return STATUS_OK;
}

static Status measure_side(const Run *run, const TopicCounts *counts, const TopicModel *model, bool documents,
                           Sums *total) {
    SCOPED(arena_free) Arena scratch = {0};
    Side side = {.run = run,
                 .counts = documents ? &counts->by_document : &counts->by_term,
                 .own = documents ? &model->weights : &model->probabilities,
                 .others = documents ? &model->probabilities : &model->weights,
                 .k = model->k,
                 .batch = max_size(BATCH, model->k / 2),
                 .documents = documents};
    size_t chunks = chunk_count(side.counts->rows, BLOCKS_PER_CHUNK);
    TRY(ALLOC(&scratch, side.scratch, run_threads(run) * scratch_size(&side)));
    TRY(ALLOC(&scratch, side.sums, chunks));
    TRY(parallel_for(run, side.counts->rows, BLOCKS_PER_CHUNK, measure_blocks, &side));
    *total = (Sums){0};
    for (size_t i = 0; i < chunks; i++) {
        total->log_likelihood += side.sums[i].log_likelihood;
        total->log_prior += side.sums[i].log_prior;
        total->log_determinant += side.sums[i].log_determinant;
        total->curved_blocks += side.sums[i].curved_blocks;
        total->counted_weights += side.sums[i].counted_weights;
    }
    return STATUS_OK;
}

static double log_null_evidence(const TopicCounts *counts) {
    double sum = 0;
    for (size_t term = 0; term < counts->by_term.rows; term++) {
        double total = row_sum(&counts->by_term, term);
        sum += total > 0 ? total * log(total / counts->tokens) : 0;
    }
    return sum -
           (double)(counts->by_document.rows + counts->by_term.rows) * log(counts->tokens / (2 * M_PI)) / 2;
}

/* lgamma() writes to a global. */
static double log_gamma(double value) {
    int sign;
    return lgamma_r(value, &sign);
}

Status topics_bayes_factor(const Run *run, const TopicCounts *counts, const TopicModel *model,
                           Figures *figures) {
    Sums documents, terms;
    TRY(measure_side(run, counts, model, true, &documents));
    TRY(measure_side(run, counts, model, false, &terms));
    double k = (double)model->k, p = (double)counts->by_term.rows;
    double a = term_prior(model->k, counts->by_term.rows), log_orderings = log_gamma(k + 1);
    double log_posterior = documents.log_likelihood + documents.log_prior + terms.log_prior;
    double log_volume = ((k * p + (double)documents.counted_weights) * log(2 * M_PI) -
                         documents.log_determinant - terms.log_determinant) /
                        2;
    double log_constants = k * (log_gamma(p * (a + 1)) - p * log_gamma(a + 1)) +
                           (double)documents.curved_blocks * (log_orderings - k * log_gamma(1 + 1 / k));
    figures->log_likelihood = documents.log_likelihood;
    figures->log_bayes_factor =
        log_posterior + log_orderings + log_volume + log_constants - log_null_evidence(counts);
    return STATUS_OK;
}
