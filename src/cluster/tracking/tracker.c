#include "tracker.h"

#include "kindred/base/interner.h"
#include "kindred/base/kernel.h"
#include "kindred/linalg/combine.h"
#include "kindred/linalg/vector.h"

enum { MOST_NEW_THEMES = 16, ROWS_BETWEEN_CHECKS = 4096, PRIOR_DOCUMENTS = 10 };

/* In spreads: the shortfalls between which a theme stops taking documents. */
static const float NO_FIT = 3.5F, NO_FIT_IF_COMMON = 2.5F;

/* In spreads, for each factor of e by which a theme has more fresh documents than its size would give. */
static const float FAVOUR = 0.4F;

/* Copies count for the square root of their number, or a retweet storm would drag its theme's centre away. */
static Status weigh_rows(Arena *arena, Tracker *tracker) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(interner_free) Interner distinct = {0};
    size_t rows = tracker->points.rows;
    uint32_t *originals, *copies;
    TRY(ALLOC(&scratch, originals, rows));
    TRY(ALLOC(&scratch, copies, rows));
    TRY(ALLOC(arena, tracker->weights, rows));
    TRY(ALLOC(arena, tracker->row_squares, rows));
    for (size_t row = 0; row < rows; row++) {
        Entries entries = matrix_entries(&tracker->points, row);
        const void *content = entries.indices ? (const void *)entries.indices : entries.values;
        uint64_t hash = str_hash((Str){content, entries.count * sizeof(float)}, 0);
        TRY(interner_add(&distinct, (Str){(const char *)&hash, sizeof hash}, &originals[row]));
        copies[originals[row]]++;
    }
    for (size_t row = 0; row < rows; row++) {
        tracker->weights[row] = 1 / sqrtf((float)copies[originals[row]]);
        tracker->row_squares[row] = row_squared_norm(&tracker->points, row);
    }
    return STATUS_OK;
}

Status tracker_create(const Run *run, Arena *arena, const TrackingInput *input, Tracker *tracker) {
    size_t rows = input->features->rows,
           capacity = input->k + (input->proposed ? input->proposed->k : MOST_NEW_THEMES);
    *tracker = (Tracker){run, input, .tracks.k = input->k, .capacity = capacity};
    TRY(tracks_points(run, arena, input->features, &tracker->points));
    TRY(matrix_create(arena, tracker->points.columns, round_up_to_lanes(capacity), &tracker->tracks.centers));
    TRY(ALLOC(arena, tracker->tracks.typical, capacity));
    TRY(ALLOC(arena, tracker->tracks.spread, capacity));
    TRY(ALLOC(arena, tracker->tracks.floor, capacity));
    TRY(ALLOC(arena, tracker->fates, capacity));
    TRY(ALLOC(arena, tracker->squares, round_up_to_lanes(capacity)));
    TRY(ALLOC(arena, tracker->sizes, capacity));
    TRY(ALLOC(arena, tracker->affinities, capacity * capacity));
    TRY(ALLOC(arena, tracker->members, rows));
    TRY(ALLOC(arena, tracker->settled, rows));
    TRY(ALLOC(arena, tracker->choices, rows));
    TRY(ALLOC(arena, tracker->fits, rows));
    TRY(weigh_rows(arena, tracker));
    for (size_t theme = 0; theme < capacity; theme++)
        tracker->fates[theme].related = CLUSTER_NONE;
    for (size_t row = 0; row < rows; row++)
        tracker->members[row] = tracker->settled[row] =
            input->roles[row] == ROLE_FRESH ? CLUSTER_NONE : input->labels[row];
    for (size_t theme = 0; theme < input->k; theme++)
        tracker->fates[theme].kind = input->pinned[theme] ? FATE_DORMANT : FATE_LIVE;
    for (size_t row = 0; row < rows; row++)
        if (input->roles[row] == ROLE_SETTLED && input->labels[row] != CLUSTER_NONE)
            tracker->fates[input->labels[row]].kind = FATE_LIVE;
    return input->proposed ? tracker_inherit(tracker) : STATUS_OK;
}

void tracker_measure_sums(const Matrix *sums, float *squares) {
    memset(squares, 0, sums->columns * sizeof *squares);
    for (size_t column = 0; column < sums->rows; column++) {
        const float *line = matrix_row(sums, column);
        for (size_t theme = 0; theme < sums->columns; theme++)
            squares[theme] += line[theme] * line[theme];
    }
}

static void add_up_members(Tracker *tracker) {
    Matrix *sums = &tracker->tracks.centers;
    sums->columns = round_up_to_lanes(tracker->tracks.k);
    memset(sums->values, 0, matrix_stored(sums) * sizeof *sums->values);
    memset(tracker->sizes, 0, tracker->capacity * sizeof *tracker->sizes);
    for (size_t row = 0; row < tracker->points.rows; row++) {
        int32_t theme = tracker->members[row];
        if (theme == CLUSTER_NONE)
            continue;
        table_add_row(sums, theme, tracker->weights[row], matrix_entries(&tracker->points, row));
        tracker->sizes[theme]++;
    }
    tracker_measure_sums(sums, tracker->squares);
}

static float cosine_from(const Tracker *tracker, size_t row, size_t theme, float product) {
    float weight = tracker->members[row] == (int32_t)theme ? tracker->weights[row] : 0;
    return cosine_with_sum(product, tracker->squares[theme], weight, tracker->row_squares[row]);
}

static Status measure_row(const Tracker *tracker, size_t row, float *cosines) {
    combine_row(matrix_entries(&tracker->points, row), &tracker->tracks.centers, cosines);
    for (size_t theme = 0; theme < tracker->tracks.k; theme++)
        cosines[theme] = cosine_from(tracker, row, theme, cosines[theme]);
    return row % ROWS_BETWEEN_CHECKS ? STATUS_OK : run_check(tracker->run);
}

/* Words that every theme uses give any text some cosine, so it must do better than other themes' texts do. */
static float find_floor(const Tracker *tracker, size_t theme) {
    const Tracks *tracks = &tracker->tracks;
    float typical = tracks->typical[theme], spread = tracks->spread[theme], total = 0, others = 0;
    for (size_t other = 0; matrix_is_sparse(&tracker->points) && other < tracks->k; other++)
        if (other != theme) {
            total += (float)tracker->sizes[other] * tracker->affinities[other * tracks->k + theme];
            others += (float)tracker->sizes[other];
        }
    float raised = fmaxf(typical - NO_FIT * spread, others > 0 ? total / others : -1);
    return fminf(raised, typical - NO_FIT_IF_COMMON * spread);
}

Status tracker_learn(Tracker *tracker) {
    SCOPED(arena_free) Arena scratch = {0};
    Tracks *tracks = &tracker->tracks;
    size_t k = tracks->k;
    float *cosines;
    double *moments, *masses;
    add_up_members(tracker);
    TRY(ALLOC(&scratch, cosines, tracks->centers.columns));
    TRY(ALLOC(&scratch, moments, k));
    TRY(ALLOC(&scratch, masses, k));
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->members[row] != CLUSTER_NONE)
            masses[tracker->members[row]] += tracker->weights[row];
    memset(tracker->affinities, 0, k * k * sizeof *tracker->affinities);
    for (size_t row = 0; row < tracker->points.rows; row++) {
        int32_t theme = tracker->members[row];
        if (theme == CLUSTER_NONE)
            continue;
        TRY(measure_row(tracker, row, cosines));
        float share = tracker->weights[row] / (float)masses[theme];
        vector_add_scaled(tracker->affinities + (size_t)theme * k, share, cosines, k);
        moments[theme] += (double)share * cosines[theme] * cosines[theme];
    }
    for (size_t theme = 0; theme < k; theme++) {
        float typical = tracks->typical[theme] = tracker->affinities[theme * k + theme];
        float variance = (float)moments[theme] - typical * typical;
        tracks->spread[theme] =
            tracker->sizes[theme] ? spread_of(matrix_is_sparse(&tracker->points), typical, variance) : 0;
        tracks->floor[theme] = find_floor(tracker, theme);
    }
    return STATUS_OK;
}

/* A fresh document that could go either way more likely belongs to a theme that is growing than to one that
 * is dying out. In a steady stream no theme is favoured. */
static void find_favours(const Tracker *tracker, float *favours) {
    float fresh = 0, all = 0, spread = 0;
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->members[row] != CLUSTER_NONE) {
            bool is_fresh = tracker->input->roles[row] == ROLE_FRESH;
            favours[tracker->members[row]] += (float)is_fresh;
            fresh += (float)is_fresh;
            spread += tracker->tracks.spread[tracker->members[row]];
            all++;
        }
    for (size_t theme = 0; all > 0 && theme < tracker->tracks.k; theme++) {
        float expected = (float)tracker->sizes[theme] * fresh / all;
        favours[theme] =
            FAVOUR * spread / all * logf((favours[theme] + PRIOR_DOCUMENTS) / (expected + PRIOR_DOCUMENTS));
    }
}

Status tracker_choose(Tracker *tracker) {
    SCOPED(arena_free) Arena scratch = {0};
    float *cosines, *favours;
    TRY(ALLOC(&scratch, cosines, tracker->tracks.centers.columns));
    TRY(ALLOC(&scratch, favours, tracker->tracks.k));
    find_favours(tracker, favours);
    for (size_t row = 0; row < tracker->points.rows; row++) {
        TRY(measure_row(tracker, row, cosines));
        RowRole role = tracker->input->roles[row];
        int32_t choice = role == ROLE_ANCHOR
                             ? tracker->members[row]
                             : tracks_choose(&tracker->tracks, cosines, role == ROLE_FRESH ? favours : NULL,
                                             tracker->settled[row]);
        tracker->choices[row] = choice;
        tracker->fits[row] = choice == CLUSTER_NONE ? 0 : cosines[choice];
        for (size_t theme = 0; choice == CLUSTER_NONE && theme < tracker->tracks.k; theme++)
            tracker->fits[row] = fmaxf(tracker->fits[row], cosines[theme]);
    }
    return STATUS_OK;
}

static bool is_live(const Tracker *tracker, size_t theme) {
    return tracker->sizes[theme] && tracker->fates[theme].kind != FATE_DORMANT;
}

size_t tracker_live_count(const Tracker *tracker) {
    size_t count = 0;
    for (size_t theme = 0; theme < tracker->tracks.k; theme++)
        count += is_live(tracker, theme);
    return count;
}

static bool shares_with_earlier(const Tracker *tracker, size_t theme) {
    for (size_t other = 0; other < theme; other++)
        if (is_live(tracker, other) && tracker->input->clusters[other] == tracker->input->clusters[theme])
            return true;
    return false;
}

size_t tracker_cluster_count(const Tracker *tracker) {
    size_t count = tracker_live_count(tracker);
    for (size_t theme = 0; theme < tracker->input->k; theme++)
        count -= is_live(tracker, theme) && shares_with_earlier(tracker, theme);
    return count;
}

float tracker_fit(const Tracker *tracker, size_t row, size_t theme) {
    Entries entries = matrix_entries(&tracker->points, row);
    float product = 0;
    for (size_t i = 0; i < entries.count; i++)
        product += entries.values[i] * matrix_row(&tracker->tracks.centers, entry_column(entries, i))[theme];
    return cosine_from(tracker, row, theme, product);
}
