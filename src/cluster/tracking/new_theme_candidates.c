/* Each candidate starts as one document, mostly one that is fresh and fits poorly, and takes in turn the
 * documents that are close to its centre. All grow at once, as the lanes of one table. */
#include "tracking_steps.h"

#include "kindred/linalg/row_product.h"

enum { STEPS = 5, FRESH_SEEDS = 20, POOR_SEEDS = 26 };

/* In spreads: of its own theme, for a document to leave it; of the candidate, for a document to belong. */
static const float LEAVE_MARGIN = 1;
static const float REACH = 2.2F;

typedef struct {
    const ThemeState *state;
    Matrix sums;       /* [columns][CANDIDATE_COUNT] */
    Matrix cosines;    /* [rows][CANDIDATE_COUNT] */
    float *thresholds; /* [rows]: the cosine that a candidate must beat to take it */
    Candidates *candidates;
} Growth;

static bool may_seed(const ThemeState *state, size_t row, size_t candidate) {
    int32_t choice = state->choices[row];
    bool poor = choice < 0 || shortfall(&state->tracks, (size_t)choice, state->fits[row]) > POOR_FIT;
    RowRole role = state->input->roles[row];
    return candidate < FRESH_SEEDS ? poor && role == ROLE_FRESH
                                   : role != ROLE_ANCHOR && (poor || candidate >= POOR_SEEDS);
}

static Status pick_seeds(const ThemeState *state, Random *random, uint32_t *memberships) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = state->points.rows;
    uint32_t *order;
    TRY(all_rows(&scratch, rows, &order));
    random_shuffle(random, order, rows);
    for (size_t candidate = 0; candidate < CANDIDATE_COUNT; candidate++) {
        size_t i = 0, kind = candidate;
        /* A kind of seed that has run out leaves its places to the next. */
        while (kind < CANDIDATE_COUNT && (memberships[order[i]] || !may_seed(state, order[i], kind)))
            if (++i == rows) {
                i = 0;
                kind = kind < FRESH_SEEDS ? FRESH_SEEDS : kind < POOR_SEEDS ? POOR_SEEDS : CANDIDATE_COUNT;
            }
        if (kind < CANDIDATE_COUNT)
            memberships[order[i]] = 1U << candidate;
    }
    return STATUS_OK;
}

static void measure(Growth *growth) {
    const Matrix *points = &growth->state->points;
    const uint32_t *memberships = growth->candidates->memberships;
    float squares[CANDIDATE_COUNT];
    memset(growth->sums.values, 0, matrix_stored(&growth->sums) * sizeof(float));
    for (size_t row = 0; row < points->rows; row++)
        for (uint32_t bits = memberships[row]; bits; bits &= bits - 1)
            table_add_row(&growth->sums, __builtin_ctz(bits), 1, matrix_entries(points, row));
    column_squared_norms(&growth->sums, squares);
    for (size_t row = 0; row < points->rows; row++) {
        float *cosines = matrix_row(&growth->cosines, row);
        row_times_table(matrix_entries(points, row), &growth->sums, cosines);
        for (size_t lane = 0; lane < CANDIDATE_COUNT; lane++)
            cosines[lane] =
                cosine_with_sum(cosines[lane], squares[lane], (float)(memberships[row] >> lane & 1),
                                growth->state->row_squares[row]);
    }
}

/* Weighing each document by what it would gain keeps a candidate from spreading over two new themes. */
static void find_cutoffs(const Growth *growth, float *cutoffs) {
    double weights[CANDIDATE_COUNT] = {0}, firsts[CANDIDATE_COUNT] = {0}, seconds[CANDIDATE_COUNT] = {0};
    for (size_t row = 0; row < growth->cosines.rows; row++) {
        const float *cosines = matrix_row(&growth->cosines, row);
        for (size_t lane = 0; lane < CANDIDATE_COUNT; lane++) {
            double excess = cosines[lane] - growth->thresholds[row], weight = excess > 0 ? excess : 0;
            weights[lane] += weight;
            firsts[lane] += weight * cosines[lane];
            seconds[lane] += weight * cosines[lane] * cosines[lane];
        }
    }
    for (size_t lane = 0; lane < CANDIDATE_COUNT; lane++) {
        double total = weights[lane] > 0 ? weights[lane] : 1, typical = firsts[lane] / total;
        float variance = (float)(seconds[lane] / total - typical * typical);
        cutoffs[lane] = (float)typical -
                        REACH * spread_of(matrix_is_sparse(&growth->state->points), (float)typical, variance);
    }
}

static void gather(Growth *growth) {
    Candidates *candidates = growth->candidates;
    float cutoffs[CANDIDATE_COUNT];
    find_cutoffs(growth, cutoffs);
    memset(candidates->gains, 0, sizeof candidates->gains);
    for (size_t row = 0; row < growth->cosines.rows; row++) {
        const float *cosines = matrix_row(&growth->cosines, row);
        float fit = growth->state->fits[row];
        candidates->memberships[row] = 0;
        for (size_t lane = 0; lane < CANDIDATE_COUNT; lane++)
            if (cosines[lane] > growth->thresholds[row] && cosines[lane] >= cutoffs[lane]) {
                candidates->memberships[row] |= 1U << lane;
                candidates->gains[lane] += cosines[lane] * cosines[lane] - fit * fit;
            }
    }
}

Status candidates_grow(const ThemeState *state, Arena *arena, Random *random, Candidates *candidates) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = state->points.rows;
    Growth growth = {state, .candidates = candidates};
    TRY(ALLOC(arena, candidates->memberships, rows));
    TRY(ALLOC(&scratch, growth.thresholds, rows));
    TRY(matrix_create(&scratch, state->points.columns, CANDIDATE_COUNT, &growth.sums));
    TRY(matrix_create(&scratch, rows, CANDIDATE_COUNT, &growth.cosines));
    for (size_t row = 0; row < rows; row++) {
        int32_t choice = state->choices[row];
        float margin = choice == CLUSTER_NONE ? 0 : LEAVE_MARGIN * state->tracks.spread[choice];
        growth.thresholds[row] = state->input->roles[row] == ROLE_ANCHOR ? 2 : state->fits[row] + margin;
    }
    TRY(pick_seeds(state, random, candidates->memberships));
    for (size_t step = 0; step < STEPS; step++) {
        TRY(run_check(state->run));
        measure(&growth);
        gather(&growth);
    }
    return STATUS_OK;
}
