/* A mixture of multinomials over terms. Each document is scored against counts that leave it out. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/row_product.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 2, ROWS_BETWEEN_CHECKS = 1024, JUDGED_ENTRIES = 60000 };

/* The mass that every term has in every cluster beforehand, and what log likelihoods are multiplied by, since
 * a unit row is much lighter than the words that it stands for. */
static const float PRIOR_MASS = 0.05F, SHARPNESS = 4;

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

/* For numbers not above zero, to within 1%. */
KERNEL_INLINE float rough_exp2(float x) {
    x = x > -60 ? x + 127 : 67;
    int32_t whole = (int32_t)x;
    float part = x - (float)whole;
    return (Float){.bits = whole << 23}.number * (1 + part * (0.6565F + part * 0.3435F));
}

typedef struct {
    const Embedding *embedding;
    size_t k;
    int32_t *labels;
    Matrix shares;   /* [rows][width]: how much of each row is in each cluster */
    Matrix evidence; /* [rows][width]: log likelihoods, in bits */
    Matrix masses;   /* [terms][width] */
    float *totals;   /* [width] */
} Mixture;

KERNEL static void gather_masses(Mixture *mixture, size_t row) {
    Entries entries = sparse_entries(&mixture->embedding->terms, row);
    for (size_t first = 0; first < mixture->masses.columns; first += LANE_COUNT) {
        const float *shares = matrix_row(&mixture->shares, row) + first;
        float length = 0, *totals = mixture->totals + first;
        for (size_t i = 0; i < entries.count; i++) {
            float value = entries.values[i],
                  *masses = matrix_row(&mixture->masses, entries.indices[i]) + first;
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                masses[lane] += value * shares[lane];
            length += value;
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            totals[lane] += length * shares[lane];
    }
}

KERNEL static void weigh_evidence(Mixture *mixture, size_t row) {
    Entries entries = sparse_entries(&mixture->embedding->terms, row);
    float prior_total = PRIOR_MASS * (float)mixture->masses.rows;
    for (size_t first = 0; first < mixture->masses.columns; first += LANE_COUNT) {
        const float *shares = matrix_row(&mixture->shares, row) + first, *totals = mixture->totals + first;
        float sums[LANE_COUNT] = {0}, length = 0, *evidence = matrix_row(&mixture->evidence, row) + first;
        for (size_t i = 0; i < entries.count; i++) {
            const float value = entries.values[i],
                        *masses = matrix_row(&mixture->masses, entries.indices[i]) + first;
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                sums[lane] += value * rough_log2(masses[lane] - value * shares[lane] + PRIOR_MASS);
            length += value;
        }
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            evidence[lane] =
                sums[lane] - length * rough_log2(totals[lane] - length * shares[lane] + prior_total);
    }
}

/* Also gives the row to its likeliest cluster, if that is likelier than its own. */
KERNEL static void update_shares(Mixture *mixture, size_t row) {
    float *restrict shares = matrix_row(&mixture->shares, row);
    const float *own = matrix_row(&mixture->evidence, row);
    size_t k = mixture->k, width = mixture->shares.columns;
    row_times_table(sparse_entries(&mixture->embedding->walk, row), &mixture->evidence, shares);
    for (size_t cluster = 0; cluster < width; cluster++)
        shares[cluster] = cluster < k ? SHARPNESS * (shares[cluster] + own[cluster]) / 2 : -INFINITY;
    float most = shares[mixture->labels[row]], total = 0;
    for (size_t cluster = 0; cluster < k; cluster++)
        if (shares[cluster] > most) {
            most = shares[cluster];
            mixture->labels[row] = (int32_t)cluster;
        }
#pragma omp simd reduction(+ : total)
    for (size_t cluster = 0; cluster < width; cluster++) {
        shares[cluster] = rough_exp2(shares[cluster] - most);
        total += shares[cluster];
    }
    for (size_t cluster = 0; cluster < width; cluster++)
        shares[cluster] /= total;
}

static Status each_row(const Run *run, Mixture *mixture, void (*step)(Mixture *, size_t)) {
    for (size_t row = 0; row < mixture->shares.rows; row++) {
        if (row % ROWS_BETWEEN_CHECKS == 0)
            TRY(run_check(run));
        step(mixture, row);
    }
    return STATUS_OK;
}

Status multinomial_refine(const Run *run, const Embedding *embedding, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = embedding->terms.rows, width = round_up_to_lanes(k);
    Mixture mixture = {embedding, k, labels};
    TRY(matrix_create(&scratch, rows, width, &mixture.shares));
    TRY(matrix_create(&scratch, rows, width, &mixture.evidence));
    TRY(matrix_create(&scratch, embedding->terms.columns, width, &mixture.masses));
    TRY(ALLOC(&scratch, mixture.totals, width));
    for (size_t row = 0; row < rows; row++)
        matrix_row(&mixture.shares, row)[labels[row]] = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        memset(mixture.masses.values, 0, matrix_stored(&mixture.masses) * sizeof(float));
        memset(mixture.totals, 0, width * sizeof(float));
        TRY(each_row(run, &mixture, gather_masses));
        TRY(each_row(run, &mixture, weigh_evidence));
        TRY(each_row(run, &mixture, update_shares));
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
