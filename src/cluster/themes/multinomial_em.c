/* A mixture of multinomials over terms, in which each document is wholly in one cluster. It is scored against
 * counts that leave it out. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/product_chain.h"
#include "kindred/linalg/row_product.h"

#include <math.h>

enum { ROUNDS = 2, ROWS_A_CHUNK = 1024, TERMS_A_CHUNK = 512, LOOK_AHEAD = 4, JUDGED_ENTRIES = 60000 };

/* The mass that every term has in every cluster beforehand. */
static const float PRIOR_MASS = 0.05F;

typedef union {
    float number;
    int32_t bits;
} Float;

/* For positive numbers, to within 0.001: the exponent, and a cubic in the mantissa. */
KERNEL_INLINE float rough_log2(float x) {
    int32_t bits = (Float){x}.bits;
    float m = (Float){.bits = (bits & 0x7fffff) | 0x3f800000}.number - 1;
    return (float)((bits >> 23) - 127) + m * (1.4234902F + m * (-0.5877535F + m * 0.1655588F));
}

/* The clusters are weighed a strip at a time, so that their masses stay in the cache. */
typedef struct {
    const Embedding *embedding;
    size_t k;
    int32_t *labels;
    Grouping clusters;
    size_t first;        /* cluster of the strip at hand */
    Matrix masses;       /* [STRIP][terms], as logarithms once their cluster is weighed */
    Matrix by_term;      /* those logarithms, [terms][STRIP] */
    float totals[STRIP]; /* and that of each cluster's whole mass */
    float *lengths;      /* [rows]: the sum of each one's entries */
    float *own;          /* [rows]: its evidence for its own cluster, less itself */
    Matrix evidence;     /* [rows][width]: log likelihoods, in bits */
    int32_t *backed;     /* [rows]: its label, or CLUSTER_NONE if its own evidence favours another */
    Matrix scores;       /* [workers][width] */
} Mixture;

/* Eight entries at a time, with weights of zero beyond the row's end: most rows are too short for a tail. */
KERNEL_INLINE float weigh_without_itself(Entries entries, const float *masses) {
    float sums[8] = {0};
    for (size_t done = 0; done < entries.count; done += 8) {
        float values[8], rest[8];
        for (size_t i = 0; i < 8; i++) {
            size_t entry = min_size(done + i, entries.count - 1);
            values[i] = entries.values[entry];
            rest[i] = masses[entries.indices[entry]];
        }
        int32_t left = (int32_t)(entries.count - done);
#pragma omp simd
        for (int32_t i = 0; i < 8; i++)
            sums[i] += (i < left ? values[i] : 0) * rough_log2(rest[i] - values[i]);
    }
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

KERNEL static Status weigh_cluster(void *context, Chunk chunk) {
    Mixture *mixture = context;
    const Matrix *terms = &mixture->embedding->terms;
    size_t cluster = mixture->first + chunk.index, count = group_size(&mixture->clusters, cluster);
    const uint32_t *members = mixture->clusters.members + mixture->clusters.starts[cluster];
    float *masses = matrix_row(&mixture->masses, chunk.index), total = PRIOR_MASS * (float)terms->columns;
    for (size_t term = 0; term < terms->columns; term++)
        masses[term] = PRIOR_MASS;
    for (size_t i = 0; i < count; i++) {
        prefetch_entries(sparse_entries(terms, members[min_size(i + LOOK_AHEAD, count - 1)]));
        row_add_scaled(terms, members[i], 1, masses);
        total += mixture->lengths[members[i]];
    }
    for (size_t i = 0; i < count; i++) {
        float length = mixture->lengths[members[i]];
        mixture->own[members[i]] = weigh_without_itself(sparse_entries(terms, members[i]), masses) -
                                   length * rough_log2(total - length);
    }
    for (size_t term = 0; term < terms->columns; term++)
        masses[term] = rough_log2(masses[term]);
    mixture->totals[chunk.index] = rough_log2(total);
    return STATUS_OK;
}

static Status turn_masses(void *context, Chunk chunk) {
    const Mixture *mixture = context;
    size_t lanes = min_size(STRIP, mixture->k - mixture->first);
    for (size_t lane = 0; lane < lanes; lane++)
        for (size_t term = chunk.begin; term < chunk.end; term++)
            mixture->by_term.values[term * STRIP + lane] = matrix_row(&mixture->masses, lane)[term];
    return STATUS_OK;
}

KERNEL static Status weigh_evidence(void *context, Chunk chunk) {
    const Mixture *mixture = context;
    rows_times_strip(&mixture->embedding->terms, chunk.begin, chunk.end, mixture->by_term.values,
                     mixture->evidence.values + mixture->first, mixture->evidence.columns);
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float length = mixture->lengths[row],
              *evidence = matrix_row(&mixture->evidence, row) + mixture->first;
#pragma omp simd
        for (size_t lane = 0; lane < STRIP; lane++)
            evidence[lane] -= length * mixture->totals[lane];
    }
    return STATUS_OK;
}

static Status weigh_rows(const Run *run, Mixture *mixture) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = mixture->evidence.rows, k = mixture->k;
    TRY(group_by_label(&scratch, mixture->labels, rows, k, &mixture->clusters));
    for (mixture->first = 0; mixture->first < k; mixture->first += STRIP) {
        TRY(parallel_for(run, min_size(STRIP, k - mixture->first), 1, weigh_cluster, mixture));
        TRY(parallel_for(run, mixture->by_term.rows, TERMS_A_CHUNK, turn_masses, mixture));
        TRY(parallel_for(run, rows, ROWS_A_CHUNK, weigh_evidence, mixture));
    }
    return STATUS_OK;
}

KERNEL_INLINE bool is_beaten(const Mixture *mixture, const float *scores, float score) {
    int32_t beaten = 0, k = (int32_t)mixture->k;
    for (int32_t first = 0; first < k; first += STRIP)
#pragma omp simd reduction(| : beaten)
        for (int32_t lane = 0; lane < STRIP; lane++)
            beaten |= (scores[first + lane] > score) & (first + lane < k);
    return beaten;
}

KERNEL static Status note_backing(void *context, Chunk chunk) {
    const Mixture *mixture = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float *evidence = matrix_row(&mixture->evidence, row);
        evidence[mixture->labels[row]] = mixture->own[row];
        bool beaten = is_beaten(mixture, evidence, mixture->own[row]);
        mixture->backed[row] = beaten ? CLUSTER_NONE : mixture->labels[row];
    }
    return STATUS_OK;
}

/* Most rows have their label backed by their own words and by half of their neighbours. Next to none of those
 * would move. */
static bool is_settled(const Mixture *mixture, size_t row, Entries steps) {
    if (mixture->backed[row] == CLUSTER_NONE)
        return false;
    size_t alike = 0;
    for (size_t i = 0; i < steps.count; i++)
        alike += mixture->backed[steps.indices[i]] == mixture->backed[row];
    return 2 * alike >= steps.count;
}

/* Gives each row to the cluster that it and its neighbours find likeliest, if that is likelier than its own.
 */
KERNEL static Status relabel(void *context, Chunk chunk) {
    const Mixture *mixture = context;
    float *scores = matrix_row(&mixture->scores, chunk.worker);
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        Entries steps = sparse_entries(&mixture->embedding->walk, row);
        if (is_settled(mixture, row, steps))
            continue;
        row_times_table(steps, &mixture->evidence, scores);
        vector_add_scaled(scores, 1, matrix_row(&mixture->evidence, row), mixture->evidence.columns);
        if (is_beaten(mixture, scores, scores[mixture->labels[row]]))
            mixture->labels[row] = (int32_t)vector_greatest_index(scores, mixture->k);
    }
    return STATUS_OK;
}

Status multinomial_refine(const Run *run, const Embedding *embedding, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = embedding->terms.rows, width = round_up_to_lanes(k);
    Mixture mixture = {embedding, k, labels};
    TRY(matrix_create(&scratch, rows, width, &mixture.evidence));
    TRY(matrix_create(&scratch, embedding->terms.columns, STRIP, &mixture.by_term));
    TRY(matrix_create(&scratch, min_size(STRIP, k), embedding->terms.columns, &mixture.masses));
    TRY(matrix_create(&scratch, run_threads(run), width, &mixture.scores));
    TRY(ALLOC(&scratch, mixture.lengths, rows));
    TRY(ALLOC(&scratch, mixture.own, rows));
    TRY(ALLOC(&scratch, mixture.backed, rows));
    for (size_t row = 0; row < rows; row++)
        mixture.lengths[row] = (float)row_sum(&embedding->terms, row);
    for (size_t round = 0; round < ROUNDS; round++) {
        TRY(weigh_rows(run, &mixture));
        TRY(parallel_for(run, rows, ROWS_A_CHUNK, note_backing, &mixture));
        TRY(parallel_for(run, rows, ROWS_A_CHUNK, relabel, &mixture));
    }
    return STATUS_OK;
}

Status multinomial_information(const Matrix *terms, const int32_t *labels, size_t k, double *information) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix masses;
    float *term_totals;
    double *cluster_totals, total = 0, judged = 0, saved = 0;
    TRY(matrix_create(&scratch, terms->columns, k, &masses));
    TRY(ALLOC(&scratch, term_totals, terms->columns));
    TRY(ALLOC(&scratch, cluster_totals, k));
    for (size_t row = 0; row < terms->rows; row++)
        for (size_t entry = terms->starts[row]; entry < terms->starts[row + 1]; entry++) {
            float value = terms->values[entry];
            matrix_row(&masses, terms->indices[entry])[labels[row]] += value;
            term_totals[terms->indices[entry]] += value;
            cluster_totals[labels[row]] += value;
            total += value;
        }
    for (size_t row = 0; row < terms->rows && terms->starts[row] < JUDGED_ENTRIES; row++) {
        float inverse_share = (float)(total / fmax(cluster_totals[labels[row]], 1e-9));
        for (size_t entry = terms->starts[row]; entry < terms->starts[row + 1]; entry++) {
            float value = terms->values[entry];
            float within = matrix_row(&masses, terms->indices[entry])[labels[row]] - value;
            judged += value;
            saved +=
                value * logf((within * inverse_share + 1) / (term_totals[terms->indices[entry]] - value + 1));
        }
    }
    *information = judged > 0 ? saved / judged : 0;
    return STATUS_OK;
}
