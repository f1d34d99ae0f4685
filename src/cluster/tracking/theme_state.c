/* The themes during a refit: their centres and spreads, and the theme that each row would choose. */
#include "tracking_steps.h"

#include "kindred/base/interner.h"
#include "kindred/base/kernel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"

enum { MOST_NEW_THEMES = 16, ROWS_BETWEEN_CHECKS = 4096, PRIOR_DOCUMENTS = 10 };

/* In spreads: the shortfalls between which a theme stops taking documents. */
static const float NO_FIT = 3.5F, NO_FIT_IF_COMMON = 2.5F;

/* In spreads, for each factor of e by which a theme has more fresh documents than its size would give. */
static const float GROWTH_PRIOR = 0.4F;

/* Copies count for the square root of their number, or many retweets would drag its theme's centre away. */
static Status weigh_rows(Arena *arena, ThemeState *state) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(interner_free) Interner distinct = {0};
    size_t rows = state->points.rows;
    uint32_t *originals, *copies;
    TRY(ALLOC(&scratch, originals, rows));
    TRY(ALLOC(&scratch, copies, rows));
    TRY(ALLOC(arena, state->weights, rows));
    TRY(ALLOC(arena, state->row_squares, rows));
    for (size_t row = 0; row < rows; row++) {
        Entries entries = matrix_entries(&state->points, row);
        const void *content = entries.indices ? (const void *)entries.indices : entries.values;
        uint64_t hash = str_hash((Str){content, entries.count * sizeof(float)}, 0);
        TRY(interner_add(&distinct, (Str){(const char *)&hash, sizeof hash}, &originals[row]));
        copies[originals[row]]++;
    }
    for (size_t row = 0; row < rows; row++) {
        state->weights[row] = 1 / sqrtf((float)copies[originals[row]]);
        state->row_squares[row] = row_squared_norm(&state->points, row);
    }
    return STATUS_OK;
}

Status theme_state_create(const Run *run, Arena *arena, const TrackingInput *input, ThemeState *state) {
    size_t rows = input->features->rows,
           capacity = input->k + (input->proposed ? input->proposed->k : MOST_NEW_THEMES);
    *state = (ThemeState){run, input, .tracks.k = input->k, .capacity = capacity};
    TRY(tracks_points(run, arena, input->features, &state->points));
    TRY(matrix_create(arena, state->points.columns, round_up_to_lanes(capacity), &state->tracks.centers));
    TRY(ALLOC(arena, state->tracks.typical, capacity));
    TRY(ALLOC(arena, state->tracks.spread, capacity));
    TRY(ALLOC(arena, state->tracks.floor, capacity));
    TRY(ALLOC(arena, state->fates, capacity));
    TRY(ALLOC(arena, state->squares, round_up_to_lanes(capacity)));
    TRY(ALLOC(arena, state->sizes, capacity));
    TRY(ALLOC(arena, state->affinities, capacity * capacity));
    TRY(ALLOC(arena, state->members, rows));
    TRY(ALLOC(arena, state->settled, rows));
    TRY(ALLOC(arena, state->choices, rows));
    TRY(ALLOC(arena, state->fits, rows));
    TRY(weigh_rows(arena, state));
    for (size_t theme = 0; theme < capacity; theme++)
        state->fates[theme].related = CLUSTER_NONE;
    for (size_t row = 0; row < rows; row++)
        state->members[row] = state->settled[row] =
            input->roles[row] == ROLE_FRESH ? CLUSTER_NONE : input->labels[row];
    for (size_t theme = 0; theme < input->k; theme++)
        state->fates[theme].kind = input->pinned[theme] ? FATE_DORMANT : FATE_LIVE;
    for (size_t row = 0; row < rows; row++)
        if (input->roles[row] == ROLE_SETTLED && input->labels[row] != CLUSTER_NONE)
            state->fates[input->labels[row]].kind = FATE_LIVE;
    return input->proposed ? match_proposed_clusters(state) : STATUS_OK;
}

void column_squared_norms(const Matrix *sums, float *squares) {
    memset(squares, 0, sums->columns * sizeof *squares);
    for (size_t column = 0; column < sums->rows; column++) {
        const float *line = matrix_row(sums, column);
        for (size_t theme = 0; theme < sums->columns; theme++)
            squares[theme] += line[theme] * line[theme];
    }
}

static void add_up_members(ThemeState *state) {
    Matrix *sums = &state->tracks.centers;
    sums->columns = round_up_to_lanes(state->tracks.k);
    memset(sums->values, 0, matrix_stored(sums) * sizeof *sums->values);
    memset(state->sizes, 0, state->capacity * sizeof *state->sizes);
    for (size_t row = 0; row < state->points.rows; row++) {
        int32_t theme = state->members[row];
        if (theme == CLUSTER_NONE)
            continue;
        table_add_row(sums, theme, state->weights[row], matrix_entries(&state->points, row));
        state->sizes[theme]++;
    }
    column_squared_norms(sums, state->squares);
}

static float cosine_from(const ThemeState *state, size_t row, size_t theme, float product) {
    float weight = state->members[row] == (int32_t)theme ? state->weights[row] : 0;
    return cosine_with_sum(product, state->squares[theme], weight, state->row_squares[row]);
}

static Status measure_row(const ThemeState *state, size_t row, float *cosines) {
    row_times_table(matrix_entries(&state->points, row), &state->tracks.centers, cosines);
    for (size_t theme = 0; theme < state->tracks.k; theme++)
        cosines[theme] = cosine_from(state, row, theme, cosines[theme]);
    return row % ROWS_BETWEEN_CHECKS ? STATUS_OK : run_check(state->run);
}

/* Words that every theme uses give any text some cosine, so it must do better than other themes' texts do. */
static float find_floor(const ThemeState *state, size_t theme) {
    const Tracks *tracks = &state->tracks;
    float typical = tracks->typical[theme], spread = tracks->spread[theme], total = 0, others = 0;
    for (size_t other = 0; matrix_is_sparse(&state->points) && other < tracks->k; other++)
        if (other != theme) {
            total += (float)state->sizes[other] * state->affinities[other * tracks->k + theme];
            others += (float)state->sizes[other];
        }
    float raised = fmaxf(typical - NO_FIT * spread, others > 0 ? total / others : -1);
    float highest = typical - NO_FIT_IF_COMMON * spread;
    /* Any text's vector has something in common with any theme. */
    return state->input->features->mean_vector ? highest : fminf(raised, highest);
}

Status theme_state_update(ThemeState *state) {
    SCOPED(arena_free) Arena scratch = {0};
    Tracks *tracks = &state->tracks;
    size_t k = tracks->k;
    float *cosines;
    double *moments, *masses;
    add_up_members(state);
    TRY(ALLOC(&scratch, cosines, tracks->centers.columns));
    TRY(ALLOC(&scratch, moments, k));
    TRY(ALLOC(&scratch, masses, k));
    for (size_t row = 0; row < state->points.rows; row++)
        if (state->members[row] != CLUSTER_NONE)
            masses[state->members[row]] += state->weights[row];
    memset(state->affinities, 0, k * k * sizeof *state->affinities);
    for (size_t row = 0; row < state->points.rows; row++) {
        int32_t theme = state->members[row];
        if (theme == CLUSTER_NONE)
            continue;
        TRY(measure_row(state, row, cosines));
        float share = state->weights[row] / (float)masses[theme];
        vector_add_scaled(state->affinities + (size_t)theme * k, share, cosines, k);
        moments[theme] += (double)share * cosines[theme] * cosines[theme];
    }
    for (size_t theme = 0; theme < k; theme++) {
        float typical = tracks->typical[theme] = state->affinities[theme * k + theme];
        float variance = (float)moments[theme] - typical * typical;
        tracks->spread[theme] =
            state->sizes[theme] ? spread_of(matrix_is_sparse(&state->points), typical, variance) : 0;
        tracks->floor[theme] = find_floor(state, theme);
    }
    return STATUS_OK;
}

/* A fresh document that could go either way more likely belongs to a theme that is growing than to one that
 * is dying out. In a steady stream no theme is favoured. */
static void find_priors(const ThemeState *state, float *priors) {
    float fresh = 0, all = 0, spread = 0;
    for (size_t row = 0; row < state->points.rows; row++)
        if (state->members[row] != CLUSTER_NONE) {
            bool is_fresh = state->input->roles[row] == ROLE_FRESH;
            priors[state->members[row]] += (float)is_fresh;
            fresh += (float)is_fresh;
            spread += state->tracks.spread[state->members[row]];
            all++;
        }
    for (size_t theme = 0; all > 0 && theme < state->tracks.k; theme++) {
        float expected = (float)state->sizes[theme] * fresh / all;
        priors[theme] = GROWTH_PRIOR * spread / all *
                        logf((priors[theme] + PRIOR_DOCUMENTS) / (expected + PRIOR_DOCUMENTS));
    }
}

Status theme_state_choose(ThemeState *state) {
    SCOPED(arena_free) Arena scratch = {0};
    float *cosines, *priors;
    TRY(ALLOC(&scratch, cosines, state->tracks.centers.columns));
    TRY(ALLOC(&scratch, priors, state->tracks.k));
    find_priors(state, priors);
    for (size_t row = 0; row < state->points.rows; row++) {
        TRY(measure_row(state, row, cosines));
        RowRole role = state->input->roles[row];
        int32_t choice = role == ROLE_ANCHOR
                             ? state->members[row]
                             : tracks_choose(&state->tracks, cosines, role == ROLE_FRESH ? priors : NULL,
                                             state->settled[row]);
        state->choices[row] = choice;
        state->fits[row] = choice == CLUSTER_NONE ? 0 : cosines[choice];
        for (size_t theme = 0; choice == CLUSTER_NONE && theme < state->tracks.k; theme++)
            state->fits[row] = fmaxf(state->fits[row], cosines[theme]);
    }
    return STATUS_OK;
}

static bool is_live(const ThemeState *state, size_t theme) {
    return state->sizes[theme] && state->fates[theme].kind != FATE_DORMANT;
}

size_t theme_state_live_count(const ThemeState *state) {
    size_t count = 0;
    for (size_t theme = 0; theme < state->tracks.k; theme++)
        count += is_live(state, theme);
    return count;
}

static bool shares_with_earlier(const ThemeState *state, size_t theme) {
    for (size_t other = 0; other < theme; other++)
        if (is_live(state, other) && state->input->clusters[other] == state->input->clusters[theme])
            return true;
    return false;
}

size_t theme_state_cluster_count(const ThemeState *state) {
    size_t count = theme_state_live_count(state);
    for (size_t theme = 0; theme < state->input->k; theme++)
        count -= is_live(state, theme) && shares_with_earlier(state, theme);
    return count;
}

float theme_state_cosine(const ThemeState *state, size_t row, size_t theme) {
    Entries entries = matrix_entries(&state->points, row);
    float product = 0;
    for (size_t i = 0; i < entries.count; i++)
        product += entries.values[i] * matrix_row(&state->tracks.centers, entry_column(entries, i))[theme];
    return cosine_from(state, row, theme, product);
}
