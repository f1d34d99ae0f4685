/* Lets the unlabelled rows sharpen the given themes. The guides' evidence is spread over the neighbour graph.
 * A few rounds of soft spherical k-means in the embedding then add their own to it, which counts for more the
 * more rows a theme has: a few examples say little of a broad theme, and nearly all of a narrow one. */
#include "guided_rows.h"

#include "kindred/linalg/matrix_product.h"

#include <math.h>

enum { ROUNDS = 4, SPREADING_STEPS = 3 };

/* The neighbours' part in a row's evidence. */
static const float NEIGHBOURS_SHARE = 0.7F;

/* In nats: the deviation of the guides' evidence, and what a cosine with a centre is worth. */
static const float GUIDES_DEVIATION = 3, CONCENTRATION = 12;

/* And the cosine of its whole unguided theme with the guides, which keeps a row that is like no centre from
 * going to the least unlike. */
static const float WORTH_OF_COMPANY = 16;

/* The rows for each theme at which the two kinds of evidence count the same. */
static const float EVEN_ROWS = 300;

static Status spread(const Run *run, const Matrix *walk, size_t steps, Matrix *evidence) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix own, stepped;
    TRY(matrix_copy(&scratch, evidence, &own));
    TRY(matrix_create(&scratch, evidence->rows, evidence->columns, &stepped));
    for (size_t step = 0; step < steps; step++) {
        TRY(matrix_multiply(run, walk, evidence, &stepped));
        for (size_t i = 0; i < matrix_stored(evidence); i++)
            evidence->values[i] = own.values[i] + NEIGHBOURS_SHARE * (stepped.values[i] - own.values[i]);
    }
    return STATUS_OK;
}

static Status evidence_of_guides(const Run *run, Arena *arena, const Matrix *walk, const Affinity *affinity,
                                 Matrix *evidence) {
    size_t stored = matrix_stored(&affinity->to_center);
    double square = 1e-12;
    TRY(matrix_copy(arena, &affinity->to_center, evidence));
    vector_add_scaled(evidence->values, 1, affinity->to_nearest.values, stored);
    TRY(matrix_center(evidence, NULL));
    TRY(spread(run, walk, SPREADING_STEPS, evidence));
    for (size_t row = 0; row < evidence->rows; row++)
        square += row_squared_norm_double(evidence, row) / (double)stored;
    for (size_t i = 0; i < stored; i++)
        evidence->values[i] *= GUIDES_DEVIATION / (float)sqrt(square);
    return STATUS_OK;
}

/* Turns a row's evidence into its share in each theme. */
static void share_out(float *values, size_t given, const bool *broad, int32_t label) {
    float total = 0;
    for (size_t theme = 0; theme < given; theme++)
        values[theme] = label >= 0     ? (float)((size_t)label == theme)
                        : broad[theme] ? values[theme]
                                       : -INFINITY;
    if (label >= 0)
        return;
    float most = values[vector_greatest_index(values, given)];
    for (size_t theme = 0; theme < given; theme++)
        total += values[theme] = expf(values[theme] - most);
    for (size_t theme = 0; theme < given; theme++)
        values[theme] /= total;
}

/* Replaces the shares with the rows' cosines with the centres that they make. */
static Status match_centers(const Run *run, const Matrix *points, Matrix *centers, Matrix *shares) {
    Operand rows = {points->values, points->columns};
    dense_multiply(centers->rows, points->columns, points->rows, 1,
                   (Operand){shares->values, shares->columns, true}, rows, 0, centers->values,
                   centers->columns);
    TRY(matrix_normalize_rows(run, centers));
    dense_multiply(points->rows, centers->rows, points->columns, 1, rows,
                   (Operand){centers->values, centers->columns, true}, 0, shares->values, shares->columns);
    return STATUS_OK;
}

Status guided_em(const Run *run, const Embedding *embedding, const Affinity *affinity,
                 const int32_t *unguided, const bool *broad, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = embedding->points.rows, given = affinity->to_center.columns;
    float trust = (float)rows / ((float)rows + EVEN_ROWS * (float)given);
    Matrix guided, shares, centers;
    TRY(evidence_of_guides(run, &scratch, &embedding->walk, affinity, &guided));
    TRY(matrix_copy(&scratch, &guided, &shares));
    TRY(matrix_create(&scratch, given, embedding->points.columns, &centers));
    for (size_t round = 0;; round++) {
        for (size_t row = 0; row < rows; row++)
            share_out(matrix_row(&shares, row), given, broad, labels[row]);
        if (round == ROUNDS)
            break;
        TRY(match_centers(run, &embedding->points, &centers, &shares));
        TRY(spread(run, &embedding->walk, 1, &shares));
        for (size_t i = 0; i < rows * given; i++)
            shares.values[i] = (1 - trust) * guided.values[i] + trust * CONCENTRATION * shares.values[i];
        for (size_t row = 0; row < rows; row++)
            if (unguided[row] >= 0)
                row_add_scaled(&affinity->of_themes, unguided[row], trust * trust * WORTH_OF_COMPANY,
                               matrix_row(&shares, row));
    }
    for (size_t row = 0; row < rows; row++)
        if (labels[row] == CLUSTER_NONE)
            labels[row] = (int32_t)vector_greatest_index(matrix_row(&shares, row), given);
    return STATUS_OK;
}
