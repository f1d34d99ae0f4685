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
    WIDTH_LIMIT = TOPIC_LIMIT / OCTET,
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
KERNEL_INLINE Octet gather_octet(const Octet *table, const uint32_t *indices, Octet counts, size_t width,
                                 const Octet *own, Octet *slope) {
    const Octet *rows[OCTET];
    Octet products[OCTET];
#pragma GCC unroll 8
    for (size_t i = 0; i < OCTET; i++) {
        rows[i] = table + indices[i] * width;
        products[i] = own[0] * rows[i][0];
    }
    for (size_t b = 1; b < width; b++)
#pragma GCC unroll 8
        for (size_t i = 0; i < OCTET; i++)
            products[i] += own[b] * rows[i][b];
    Octet q = octet_sums(products), ratios = counts / q;
    for (size_t b = 0; b < width; b++) {
        Octet sum = ratios[0] * rows[0][b];
#pragma GCC unroll 8
        for (size_t i = 1; i < OCTET; i++)
            sum += ratios[i] * rows[i][b];
        slope[b] += sum;
    }
    return q;
}

/* Takes a document's entries with the terms' table, or a term's with the documents'. Sets `slope` to the
 * gradient of sum count ln q in `own`, and returns that sum if `scored`. */
KERNEL_INLINE float gather(const Matrix *by_row, size_t row, const Matrix *others, size_t width,
                           const Octet *own, Octet *slope, bool scored) {
    const Octet *table = (const Octet *)others->values;
    Octet score = {0};
    for (size_t b = 0; b < width; b++)
        slope[b] = (Octet){0};
    size_t at = by_row->starts[row], end = by_row->starts[row + 1];
    for (; at + OCTET <= end; at += OCTET) {
        Octet counts = *(const Octet *)(by_row->values + at);
        Octet q = gather_octet(table, by_row->indices + at, counts, width, own, slope);
        if (scored)
            score += counts * octet_log(q);
    }
    if (at < end) {
        uint32_t indices[OCTET];
        Octet counts;
#pragma GCC unroll 8
        for (size_t i = 0; i < OCTET; i++) {
            indices[i] = by_row->indices[min_size(at + i, end - 1)];
            counts[i] = by_row->values[min_size(at + i, end - 1)];
        }
        OctetBits real = (OctetBits){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)(end - at);
        counts = (Octet)((OctetBits)counts & real);
        Octet q = gather_octet(table, indices, counts, width, own, slope);
        if (scored)
            score += counts * octet_log(q);
    }
    return octet_sum(score);
}

/* `next` times (next / last)^momentum, by the Pade approximant, which also bounds the leap. */
KERNEL_INLINE Octet extrapolate(Octet next, Octet last, float momentum) {
    Octet sum = next + last, lead = momentum * (next - last);
    return next * ((sum + lead) / (sum - lead + FLT_MIN));
}

KERNEL_INLINE void normalize(Octet *row, size_t width) {
    Octet sum = row[0];
    for (size_t b = 1; b < width; b++)
        sum += row[b];
    float scale = 1 / octet_sum(sum);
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
    size_t width;               /* in octets */
    Octet present[WIDTH_LIMIT]; /* 1 for a topic, 0 for padding */
    Octet scales[WIDTH_LIMIT];
    Octet *last_weights, *last_counts; /* the latest EM steps, before momentum */
    float momentum;
    float exponent; /* below 1 while annealing, when the tables and scales hold their values to this power */
    double *scores; /* [chunks of documents] */
    Octet *totals;  /* [chunks of terms][width] */
} Climb;

static Climb climb_for(const Matrix *by_document, TopicModel *model) {
    Climb climb = {.by_document = by_document, .model = model, .width = octets_for(model->k), .exponent = 1};
    for (size_t topic = 0; topic < model->k; topic++)
        climb.present[topic / OCTET][topic % OCTET] = climb.scales[topic / OCTET][topic % OCTET] = 1;
    return climb;
}

/* Sets `next` to the EM step from `weights`; returns their part of the log posterior if `scored`. */
KERNEL_INLINE float weights_step(const Climb *climb, size_t row, size_t width, const Octet *weights,
                                 Octet *next, bool scored) {
    Octet own[WIDTH_LIMIT], log_weights = {0};
    float prior = (float)weight_prior(climb->model->k);
    for (size_t b = 0; b < width; b++)
        own[b] = weights[b] * climb->scales[b];
    float score = gather(climb->by_document, row, &climb->model->probabilities, width, own, next, scored);
    for (size_t b = 0; b < width; b++) {
        next[b] = next[b] * own[b] + prior * climb->present[b];
        log_weights += climb->present[b] * octet_log(weights[b]);
    }
    normalize(next, width);
    return score + prior * octet_sum(log_weights);
}

KERNEL_INLINE void advance(Octet *current, Octet *last, const Octet *next, size_t width, float momentum) {
    for (size_t b = 0; b < width; b++) {
        current[b] = extrapolate(next[b], last[b], momentum);
        last[b] = next[b];
    }
}

KERNEL_INLINE void temper(const Climb *climb, Octet *row, size_t width) {
    for (size_t b = 0; b < width && climb->exponent < 1; b++)
        row[b] = climb->present[b] * octet_power(row[b], climb->exponent);
}

KERNEL_INLINE void step_documents_at(const Climb *climb, Chunk chunk, size_t width) {
    double score = 0;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        Octet *weights = (Octet *)matrix_row(&climb->model->weights, row), next[WIDTH_LIMIT];
        score += weights_step(climb, row, width, weights, next, true);
        advance(weights, climb->last_weights + row * width, next, width, climb->momentum);
        normalize(weights, width);
        temper(climb, weights, width);
    }
    climb->scores[chunk.index] = score;
}

KERNEL_INLINE void step_terms_at(const Climb *climb, Chunk chunk, size_t width) {
    float prior = (float)term_prior(climb->model->k, climb->by_term->rows);
    Octet own[WIDTH_LIMIT], next[WIDTH_LIMIT], totals[WIDTH_LIMIT];
    memset(totals, 0, width * sizeof(Octet));
    for (size_t term = chunk.begin; term < chunk.end; term++) {
        Octet *counts = (Octet *)matrix_row(&climb->model->probabilities, term);
        for (size_t b = 0; b < width; b++)
            own[b] = counts[b] * climb->scales[b];
        gather(climb->by_term, term, &climb->model->weights, width, own, next, false);
        for (size_t b = 0; b < width; b++)
            next[b] = next[b] * own[b] + prior * climb->present[b];
        advance(counts, climb->last_counts + term * width, next, width, climb->momentum);
        for (size_t b = 0; b < width; b++)
            totals[b] += counts[b];
        temper(climb, counts, width);
    }
    memcpy(climb->totals + chunk.index * width, totals, width * sizeof(Octet));
}

/* Momentum restarts when a step turns against it, which needs no logarithms. */
KERNEL_INLINE void infer_row(const Climb *climb, size_t row, size_t width) {
    Octet *last = (Octet *)matrix_row(&climb->model->weights, row), weights[WIDTH_LIMIT], next[WIDTH_LIMIT];
    for (size_t b = 0; b < width; b++)
        last[b] = weights[b] = climb->present[b] / (float)climb->model->k;
    for (size_t step = 0, run_up = 0; step < INFERENCE_STEPS; step++, run_up++) {
        weights_step(climb, row, width, weights, next, false);
        Octet agreement = {0}, moved = {0};
        for (size_t b = 0; b < width; b++) {
            Octet pull = next[b] - weights[b], move = next[b] - last[b];
            agreement += pull * move;
            moved += pull * pull + move * move;
        }
        run_up = octet_sum(agreement) < 0 ? 0 : run_up;
        advance(weights, last, next, width, momentum_after(run_up));
        if (octet_sum(moved) < INFERENCE_TOLERANCE * INFERENCE_TOLERANCE)
            break;
        normalize(weights, width);
    }
}

KERNEL_INLINE void infer_documents_at(const Climb *climb, Chunk chunk, size_t width) {
    for (size_t row = chunk.begin; row < chunk.end; row++)
        infer_row(climb, row, width);
}

/* Defines a ChunkFunction from NAME_at. A width known to the compiler keeps a row in registers. */
#define FOR_EACH_WIDTH(name)                                                                                 \
    KERNEL static Status name(void *context, Chunk chunk) {                                                  \
        const Climb *climb = context;                                                                        \
        if (climb->width == 1)                                                                               \
            name##_at(climb, chunk, 1);                                                                      \
        else if (climb->width == 2)                                                                          \
            name##_at(climb, chunk, 2);                                                                      \
        else if (climb->width == 3)                                                                          \
            name##_at(climb, chunk, 3);                                                                      \
        else                                                                                                 \
            name##_at(climb, chunk, climb->width);                                                           \
        return STATUS_OK;                                                                                    \
    }

FOR_EACH_WIDTH(step_documents)
FOR_EACH_WIDTH(step_terms)
FOR_EACH_WIDTH(infer_documents)

/* Sets the scales that make each column of `table`, [rows][width], sum to 1. */
static void rescale(Climb *climb, const float *table, size_t rows) {
    double sums[TOPIC_LIMIT] = {0};
    for (size_t row = 0; row < rows; row++)
        for (size_t topic = 0; topic < climb->model->k; topic++)
            sums[topic] += table[row * climb->width * OCTET + topic];
    for (size_t topic = 0; topic < climb->model->k; topic++)
        climb->scales[topic / OCTET][topic % OCTET] = (float)pow(sums[topic], -climb->exponent);
}

/* `*score` is the log posterior before the step, less the terms' prior, which is a few nats in all. */
static Status iterate(const Run *run, Climb *climb, double *score) {
    size_t rows = climb->by_document->rows, terms = climb->by_term->rows;
    TRY(parallel_for(run, rows, ROWS_PER_CHUNK, step_documents, climb));
    TRY(parallel_for(run, terms, ROWS_PER_CHUNK, step_terms, climb));
    rescale(climb, (const float *)climb->totals, chunk_count(terms, ROWS_PER_CHUNK));
    *score = 0;
    for (size_t i = 0; i < chunk_count(rows, ROWS_PER_CHUNK); i++)
        *score += climb->scores[i];
    return STATUS_OK;
}

/* Leaves the last EM step in the model, since momentum may have overshot. */
static void finish(Climb *climb) {
    Matrix *weights = &climb->model->weights, *probabilities = &climb->model->probabilities;
    memcpy(weights->values, climb->last_weights, matrix_stored(weights) * sizeof(float));
    rescale(climb, (const float *)climb->last_counts, probabilities->rows);
    for (size_t i = 0; i < probabilities->rows * climb->width; i++)
        ((Octet *)probabilities->values)[i] = climb->last_counts[i] * climb->scales[i % climb->width];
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
static Status anneal(const Run *run, Climb *climb, double first) {
    for (size_t step = 0; step <= ANNEALING_STEPS; step++) {
        double score;
        double rise = ANNEALING_SPAN * (1 - first) * (double)step / ANNEALING_STEPS;
        climb->exponent = step < ANNEALING_STEPS ? (float)(first + rise) : 1;
        climb->momentum = momentum_after(step);
        TRY(iterate(run, climb, &score));
        report_progress(run, step);
    }
    return STATUS_OK;
}

Status topics_climb(const Run *run, const TopicCounts *counts, const TopicParams *params, TopicModel *model,
                    bool *settled) {
    SCOPED(arena_free) Arena scratch = {0};
    Climb climb = climb_for(&counts->by_document, model);
    climb.by_term = &counts->by_term;
    size_t rows = counts->by_document.rows, terms = counts->by_term.rows;
    TRY(ALLOC(&scratch, climb.last_weights, rows * climb.width));
    TRY(ALLOC(&scratch, climb.last_counts, terms * climb.width));
    TRY(ALLOC(&scratch, climb.scores, chunk_count(rows, ROWS_PER_CHUNK)));
    TRY(ALLOC(&scratch, climb.totals, chunk_count(terms, ROWS_PER_CHUNK) * climb.width));
    rescale(&climb, model->probabilities.values, terms);
    TRY(anneal(run, &climb, first_exponent(counts)));

    double history[GAIN_WINDOW], last = -INFINITY;
    double enough = params->tolerance * GAIN_WINDOW * counts->tokens;
    *settled = false;
    for (size_t step = 0, run_up = 0; step < (size_t)params->max_iterations && !*settled; step++) {
        double score;
        climb.momentum = momentum_after(run_up);
        TRY(iterate(run, &climb, &score));
        *settled = step >= GAIN_WINDOW && score - history[step % GAIN_WINDOW] <= enough &&
                   (score >= last || run_up == 0);
        run_up = score < last ? 0 : run_up + 1;
        history[step % GAIN_WINDOW] = last = score;
        report_progress(run, ANNEALING_STEPS + step);
    }
    finish(&climb);
    return STATUS_OK;
}

Status topics_infer(const Run *run, const Matrix *counts, TopicModel *model) {
    Climb climb = climb_for(counts, model);
    return parallel_for(run, counts->rows, INFERENCES_PER_CHUNK, infer_documents, &climb);
}
