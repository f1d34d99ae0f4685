/* Maximises sum x ln q + (1/K) sum ln w + a sum ln theta, where q = w theta (Taddy 2012).
 *
 * The paper solves for the weights by quadratic programming and takes quasi-Newton steps. Here the two sides
 * take EM steps in turn, each a gather over its own copy of the counts, so threads share no sums. Nesterov's
 * momentum is applied to the logarithms, and is dropped whenever the posterior falls.
 *
 * In short documents a rare term locks on to whichever topic has it first. So the first steps are annealed
 * (Ueda and Nakano 1998): a count is shared among topics by a power below 1 of w theta. */
#include "topic_model.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <float.h>
#include <math.h>

enum {
    WIDTH_LIMIT = TOPIC_LIMIT / FLOAT8_LANES,
    ROWS_PER_CHUNK = 256,
    INFERENCES_PER_CHUNK = 16, /* each is many steps, and cancelling waits for a chunk */
    GAIN_WINDOW = 10,          /* iterations; with momentum, the gain of a single one says little */
    ANNEALING_STEPS = 40,
    INFERENCE_STEPS = 300,
};

static const float MOMENTUM_LIMIT = 0.9F;
static const double ANNEALING_SPAN = 0.63; /* of the way from the first exponent to 1 */
static const float INFERENCE_TOLERANCE = 1e-5F;

/* For eight entries, q is `own` times the entry's row of the table. Adds count / q times that row to
 * `slope`, and returns q. */
KERNEL_INLINE Float8 gather_eight(const Float8 *table, const uint32_t *indices, Float8 counts, size_t width,
                                  const Float8 *own, Float8 *slope) {
    const Float8 *rows[FLOAT8_LANES];
    Float8 products[FLOAT8_LANES];
#pragma GCC unroll 8
    for (size_t i = 0; i < FLOAT8_LANES; i++) {
        rows[i] = table + indices[i] * width;
        products[i] = own[0] * rows[i][0];
    }
    for (size_t b = 1; b < width; b++)
#pragma GCC unroll 8
        for (size_t i = 0; i < FLOAT8_LANES; i++)
            products[i] += own[b] * rows[i][b];
    Float8 q = float8_sums(products), ratios = counts / q;
    for (size_t b = 0; b < width; b++) {
        Float8 sum = ratios[0] * rows[0][b];
#pragma GCC unroll 8
        for (size_t i = 1; i < FLOAT8_LANES; i++)
            sum += ratios[i] * rows[i][b];
        slope[b] += sum;
    }
    return q;
}

/* Takes a document's entries with the terms' table, or a term's with the documents'. Sets `slope` to the
 * gradient of sum count ln q in `own`, and returns that sum if `scored`. */
KERNEL_INLINE float gather(const Matrix *by_row, size_t row, const Matrix *others, size_t width,
                           const Float8 *own, Float8 *slope, bool scored) {
    const Float8 *table = (const Float8 *)others->values;
    Float8 score = {0};
    for (size_t b = 0; b < width; b++)
        slope[b] = (Float8){0};
    size_t at = by_row->starts[row], end = by_row->starts[row + 1];
    for (; at + FLOAT8_LANES <= end; at += FLOAT8_LANES) {
        Float8 counts = *(const Float8 *)(by_row->values + at);
        Float8 q = gather_eight(table, by_row->indices + at, counts, width, own, slope);
        if (scored)
            score += counts * float8_log(q);
    }
    if (at < end) {
        uint32_t indices[FLOAT8_LANES];
        Float8 counts;
#pragma GCC unroll 8
        for (size_t i = 0; i < FLOAT8_LANES; i++) {
            indices[i] = by_row->indices[min_size(at + i, end - 1)];
            counts[i] = by_row->values[min_size(at + i, end - 1)];
        }
        Float8Bits real = (Float8Bits){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)(end - at);
        counts = (Float8)((Float8Bits)counts & real);
        Float8 q = gather_eight(table, indices, counts, width, own, slope);
        if (scored)
            score += counts * float8_log(q);
    }
    return float8_sum(score);
}

/* `next` times (next / last)^momentum, by the Pade approximant, which also bounds the leap. */
KERNEL_INLINE Float8 extrapolate(Float8 next, Float8 last, float momentum) {
    Float8 sum = next + last, lead = momentum * (next - last);
    return next * ((sum + lead) / (sum - lead + FLT_MIN));
}

KERNEL_INLINE void normalize(Float8 *row, size_t width) {
    Float8 sum = row[0];
    for (size_t b = 1; b < width; b++)
        sum += row[b];
    float scale = 1 / float8_sum(sum);
    for (size_t b = 0; b < width; b++)
        row[b] *= scale;
}

static float momentum_after(size_t steps) {
    return fminf((float)steps / (float)(steps + 3), MOMENTUM_LIMIT);
}

/* A topic's probabilities are its column of model->probabilities times its scale, which saves a pass. */
typedef struct {
    const Matrix *by_document, *by_term;
    TopicModel *model;
    size_t width;                /* in Float8s */
    Float8 present[WIDTH_LIMIT]; /* 1 for a topic, 0 for padding */
    Float8 scales[WIDTH_LIMIT];
    Float8 *last_weights, *last_counts; /* the latest EM steps, before momentum */
    float momentum;
    float exponent; /* below 1 while annealing, when the tables and scales hold their values to this power */
    double *scores; /* [chunks of documents] */
    Float8 *totals; /* [chunks of terms][width] */
} Em;

static Em em_for(const Matrix *by_document, TopicModel *model) {
    Em em = {.by_document = by_document, .model = model, .width = float8_count(model->k), .exponent = 1};
    for (size_t topic = 0; topic < model->k; topic++)
        em.present[topic / FLOAT8_LANES][topic % FLOAT8_LANES] =
            em.scales[topic / FLOAT8_LANES][topic % FLOAT8_LANES] = 1;
    return em;
}

/* Sets `next` to the EM step from `weights`; returns their part of the log posterior if `scored`. */
KERNEL_INLINE float weights_step(const Em *em, size_t row, size_t width, const Float8 *weights, Float8 *next,
                                 bool scored) {
    Float8 own[WIDTH_LIMIT], log_weights = {0};
    float prior = (float)weight_prior(em->model->k);
    for (size_t b = 0; b < width; b++)
        own[b] = weights[b] * em->scales[b];
    float score = gather(em->by_document, row, &em->model->probabilities, width, own, next, scored);
    for (size_t b = 0; b < width; b++) {
        next[b] = next[b] * own[b] + prior * em->present[b];
        log_weights += em->present[b] * float8_log(weights[b]);
    }
    normalize(next, width);
    return score + prior * float8_sum(log_weights);
}

KERNEL_INLINE void advance(Float8 *current, Float8 *last, const Float8 *next, size_t width, float momentum) {
    for (size_t b = 0; b < width; b++) {
        current[b] = extrapolate(next[b], last[b], momentum);
        last[b] = next[b];
    }
}

KERNEL_INLINE void temper(const Em *em, Float8 *row, size_t width) {
    for (size_t b = 0; b < width && em->exponent < 1; b++)
        row[b] = em->present[b] * float8_power(row[b], em->exponent);
}

KERNEL_INLINE void step_documents_at(const Em *em, Chunk chunk, size_t width) {
    double score = 0;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        Float8 *weights = (Float8 *)matrix_row(&em->model->weights, row), next[WIDTH_LIMIT];
        score += weights_step(em, row, width, weights, next, true);
        advance(weights, em->last_weights + row * width, next, width, em->momentum);
        normalize(weights, width);
        temper(em, weights, width);
    }
    em->scores[chunk.index] = score;
}

KERNEL_INLINE void step_terms_at(const Em *em, Chunk chunk, size_t width) {
    float prior = (float)term_prior(em->model->k, em->by_term->rows);
    Float8 own[WIDTH_LIMIT], next[WIDTH_LIMIT], totals[WIDTH_LIMIT];
    memset(totals, 0, width * sizeof(Float8));
    for (size_t term = chunk.begin; term < chunk.end; term++) {
        Float8 *counts = (Float8 *)matrix_row(&em->model->probabilities, term);
        for (size_t b = 0; b < width; b++)
            own[b] = counts[b] * em->scales[b];
        gather(em->by_term, term, &em->model->weights, width, own, next, false);
        for (size_t b = 0; b < width; b++)
            next[b] = next[b] * own[b] + prior * em->present[b];
        advance(counts, em->last_counts + term * width, next, width, em->momentum);
        for (size_t b = 0; b < width; b++)
            totals[b] += counts[b];
        temper(em, counts, width);
    }
    memcpy(em->totals + chunk.index * width, totals, width * sizeof(Float8));
}

/* Momentum restarts when a step turns against it, which needs no logarithms. */
KERNEL_INLINE void infer_row(const Em *em, size_t row, size_t width) {
    Float8 *last = (Float8 *)matrix_row(&em->model->weights, row), weights[WIDTH_LIMIT], next[WIDTH_LIMIT];
    for (size_t b = 0; b < width; b++)
        last[b] = weights[b] = em->present[b] / (float)em->model->k;
    for (size_t step = 0, run_up = 0; step < INFERENCE_STEPS; step++, run_up++) {
        weights_step(em, row, width, weights, next, false);
        Float8 agreement = {0}, moved = {0};
        for (size_t b = 0; b < width; b++) {
            Float8 pull = next[b] - weights[b], move = next[b] - last[b];
            agreement += pull * move;
            moved += pull * pull + move * move;
        }
        run_up = float8_sum(agreement) < 0 ? 0 : run_up;
        advance(weights, last, next, width, momentum_after(run_up));
        if (float8_sum(moved) < INFERENCE_TOLERANCE * INFERENCE_TOLERANCE)
            break;
        normalize(weights, width);
    }
}

KERNEL_INLINE void infer_documents_at(const Em *em, Chunk chunk, size_t width) {
    for (size_t row = chunk.begin; row < chunk.end; row++)
        infer_row(em, row, width);
}

/* Defines a ChunkFunction from NAME_at. A width known to the compiler keeps a row in registers. */
#define FOR_EACH_WIDTH(name)                                                                                 \
    KERNEL static Status name(void *context, Chunk chunk) {                                                  \
        const Em *em = context;                                                                              \
        if (em->width == 1)                                                                                  \
            name##_at(em, chunk, 1);                                                                         \
        else if (em->width == 2)                                                                             \
            name##_at(em, chunk, 2);                                                                         \
        else if (em->width == 3)                                                                             \
            name##_at(em, chunk, 3);                                                                         \
        else                                                                                                 \
            name##_at(em, chunk, em->width);                                                                 \
        return STATUS_OK;                                                                                    \
    }

FOR_EACH_WIDTH(step_documents)
FOR_EACH_WIDTH(step_terms)
FOR_EACH_WIDTH(infer_documents)

/* Sets the scales that make each column of `table`, [rows][width], sum to 1. */
static void rescale(Em *em, const float *table, size_t rows) {
    double sums[TOPIC_LIMIT] = {0};
    for (size_t row = 0; row < rows; row++)
        for (size_t topic = 0; topic < em->model->k; topic++)
            sums[topic] += table[row * em->width * FLOAT8_LANES + topic];
    for (size_t topic = 0; topic < em->model->k; topic++)
        em->scales[topic / FLOAT8_LANES][topic % FLOAT8_LANES] = (float)pow(sums[topic], -em->exponent);
}

/* `*score` is the log posterior before the step, less the terms' prior, which is a few nats in all. */
static Status iterate(const Run *run, Em *em, double *score) {
    size_t rows = em->by_document->rows, terms = em->by_term->rows;
    TRY(parallel_for(run, rows, ROWS_PER_CHUNK, step_documents, em));
    TRY(parallel_for(run, terms, ROWS_PER_CHUNK, step_terms, em));
    rescale(em, (const float *)em->totals, chunk_count(terms, ROWS_PER_CHUNK));
    *score = 0;
    for (size_t i = 0; i < chunk_count(rows, ROWS_PER_CHUNK); i++)
        *score += em->scores[i];
    return STATUS_OK;
}

/* Leaves the last EM step in the model, since momentum may have overshot. */
static void finish(Em *em) {
    Matrix *weights = &em->model->weights, *probabilities = &em->model->probabilities;
    memcpy(weights->values, em->last_weights, matrix_stored(weights) * sizeof(float));
    rescale(em, (const float *)em->last_counts, probabilities->rows);
    for (size_t i = 0; i < probabilities->rows * em->width; i++)
        ((Float8 *)probabilities->values)[i] = em->last_counts[i] * em->scales[i % em->width];
}

/* The end is not known, so this only nears it. */
static void report_progress(const Run *run, size_t steps) {
    run_progress(run, (double)steps / (double)(steps + ANNEALING_STEPS));
}

/* Long documents hold their terms to the right topics, so they need less annealing, and lose by more. */
static double first_exponent(const TopicCounts *counts) {
    return fmin(fmax(0.48 + 0.055 * log(counts->tokens / (double)counts->by_document.rows), 0.6), 0.8);
}

/* The last step leaves the tables untempered. */
static Status anneal(const Run *run, Em *em, double first) {
    for (size_t step = 0; step <= ANNEALING_STEPS; step++) {
        double score;
        double rise = ANNEALING_SPAN * (1 - first) * (double)step / ANNEALING_STEPS;
        em->exponent = step < ANNEALING_STEPS ? (float)(first + rise) : 1;
        em->momentum = momentum_after(step);
        TRY(iterate(run, em, &score));
        report_progress(run, step);
    }
    return STATUS_OK;
}

Status topics_em(const Run *run, const TopicCounts *counts, const TopicParams *params, TopicModel *model,
                 bool *settled) {
    SCOPED(arena_free) Arena scratch = {0};
    Em em = em_for(&counts->by_document, model);
    em.by_term = &counts->by_term;
    size_t rows = counts->by_document.rows, terms = counts->by_term.rows;
    TRY(ALLOC(&scratch, em.last_weights, rows * em.width));
    TRY(ALLOC(&scratch, em.last_counts, terms * em.width));
    TRY(ALLOC(&scratch, em.scores, chunk_count(rows, ROWS_PER_CHUNK)));
    TRY(ALLOC(&scratch, em.totals, chunk_count(terms, ROWS_PER_CHUNK) * em.width));
    rescale(&em, model->probabilities.values, terms);
    TRY(anneal(run, &em, first_exponent(counts)));

    double history[GAIN_WINDOW], last = -INFINITY;
    double enough = params->tolerance * GAIN_WINDOW * counts->tokens;
    *settled = false;
    for (size_t step = 0, run_up = 0; step < (size_t)params->max_iterations && !*settled; step++) {
        double score;
        em.momentum = momentum_after(run_up);
        TRY(iterate(run, &em, &score));
        *settled = step >= GAIN_WINDOW && score - history[step % GAIN_WINDOW] <= enough &&
                   (score >= last || run_up == 0);
        run_up = score < last ? 0 : run_up + 1;
        history[step % GAIN_WINDOW] = last = score;
        report_progress(run, ANNEALING_STEPS + step);
    }
    finish(&em);
    return STATUS_OK;
}

Status topics_infer(const Run *run, const Matrix *counts, TopicModel *model) {
    Em em = em_for(counts, model);
    return parallel_for(run, counts->rows, INFERENCES_PER_CHUNK, infer_documents, &em);
}
