#include "corrections.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

enum { ROWS_A_CHUNK = 1024 };

/* A row's support for a correction is the sum, over the moved rows, of how much more like it each is than
 * like the source's usual row. It follows if that exceeds the classifier's margin by this. */
static const float LEAST_SUPPORT = 0.1F;

/* Moves count as this much less than their number, since a lone one is often an oddity. Past the most they
 * only sharpen the direction, or a bulk move would take half of the source with it. */
static const float DISCOUNT = 0.35F, MOST_WEIGHT = 8;

/* A margin of 1 is the typical cosine or, for a row with a vector, this many nats. */
static const float NATS_A_MARGIN = 100;

/* Where the target is no theme of the classifier's, as for a move to the unassigned. */
static const float BLIND_MARGIN = 0.35F;

/* One row at a time, as the classifier sees it. */
typedef struct {
    const Themes *themes;
    const ThemeData *data;
    Entries counts;
    bool has_direction;
    float *terms;              /* [counts.columns], of unit length */
    float *direction;          /* [vectors.columns] */
    float *evidence, *cosines; /* by theme */
} Reading;

static Status reading_create(Arena *arena, const Themes *themes, const ThemeData *data, Reading *reading) {
    *reading = (Reading){themes, data};
    TRY(ALLOC(arena, reading->terms, data->counts.columns));
    TRY(ALLOC(arena, reading->direction, data->vectors.columns));
    TRY(ALLOC(arena, reading->cosines, themes->k));
    return ALLOC(arena, reading->evidence, round_up_to_lanes(themes->k));
}

static void read_row(Reading *reading, size_t row) {
    const ThemeData *data = reading->data;
    const Themes *themes = reading->themes;
    float square = 1e-12F;
    for (size_t i = 0; i < reading->counts.count; i++)
        reading->terms[reading->counts.indices[i]] = 0;
    Entries counts = reading->counts =
        data->counts.columns ? sparse_entries(&data->counts, row) : (Entries){0};
    for (size_t i = 0; i < counts.count; i++) {
        float weight = sublinear_tf(counts.values[i]) * themes->rocchio.term_weights[counts.indices[i]];
        reading->terms[counts.indices[i]] = weight;
        square += weight * weight;
    }
    for (size_t i = 0; i < counts.count; i++)
        reading->terms[counts.indices[i]] /= sqrtf(square);
    memset(reading->direction, 0, data->vectors.columns * sizeof(float));
    if ((reading->has_direction = data->vectors.columns && has_vector(&data->vectors, row)))
        discriminant_match(&themes->discriminant, matrix_row(&data->vectors, row), reading->direction,
                           reading->evidence);
}

static float product_with(const Reading *reading, const Corrections *corrections, size_t i) {
    return (corrections->terms.columns ? row_dot(&corrections->terms, i, reading->terms) : 0) +
           (corrections->directions.columns ? row_dot(&corrections->directions, i, reading->direction) : 0);
}

/* Makes numbers[rows]: the correction that each row is part of, or CLUSTER_NONE. Sets `*stored` to their
 * terms. */
static Status pair_moves(Arena *arena, Arena *scratch, const ThemeData *data, const Move *moves,
                         const int32_t *labels, Corrections *corrections, int32_t **numbers, size_t *stored) {
    size_t rows = theme_data_rows(data);
    TRY(ALLOC(scratch, *numbers, rows));
    TRY(ALLOC(arena, corrections->sources, MOST_TEACHING_MOVES));
    TRY(ALLOC(arena, corrections->targets, MOST_TEACHING_MOVES));
    memset(*numbers, CLUSTER_NONE, rows * sizeof **numbers);
    for (size_t row = 0; row < rows; row++) {
        if (!moves[row].teaches || moves[row].theme == labels[row])
            continue;
        size_t i = 0;
        while (i < corrections->count &&
               (corrections->sources[i] != labels[row] || corrections->targets[i] != moves[row].theme))
            i++;
        corrections->count += i == corrections->count;
        corrections->sources[i] = labels[row];
        corrections->targets[i] = moves[row].theme;
        (*numbers)[row] = (int32_t)i;
        *stored += data->counts.columns ? sparse_entries(&data->counts, row).count : 0;
    }
    return STATUS_OK;
}

/* Words and vector count alike. `sums` [counts.columns] comes and is left empty. */
static void sum_moved(Reading *reading, const uint32_t *rows, size_t count, float *sums,
                      Corrections *corrections, size_t i) {
    Matrix *terms = &corrections->terms, *directions = &corrections->directions;
    float weight = fminf((float)count - DISCOUNT, MOST_WEIGHT) / (float)count /
                   (terms->columns && directions->columns ? 2 : 1);
    for (size_t place = 0; place < count; place++) {
        read_row(reading, rows[place]);
        vector_add_scaled(sums, weight, reading->terms, terms->columns);
        if (directions->columns)
            vector_add_scaled(matrix_row(directions, i), weight, reading->direction, directions->columns);
    }
    if (!terms->columns)
        return;
    size_t end = terms->starts[i];
    for (uint32_t term = 0; term < terms->columns; sums[term++] = 0)
        if (sums[term] > 0) {
            terms->indices[end] = term;
            terms->values[end++] = sums[term];
        }
    terms->starts[i + 1] = end;
}

static bool is_source(const Corrections *corrections, int32_t theme) {
    for (size_t i = 0; i < corrections->count; i++)
        if (corrections->sources[i] == theme)
            return true;
    return false;
}

static Status find_usual(Arena *scratch, Reading *reading, const Move *moves, const int32_t *labels,
                         Corrections *corrections) {
    float *sizes;
    TRY(ALLOC(scratch, sizes, corrections->count));
    for (size_t row = 0; row < theme_data_rows(reading->data); row++) {
        if (moves[row].is_moved || !is_source(corrections, labels[row]))
            continue;
        read_row(reading, row);
        for (size_t i = 0; i < corrections->count; i++)
            if (corrections->sources[i] == labels[row])
                corrections->usual[i] +=
                    (product_with(reading, corrections, i) - corrections->usual[i]) / ++sizes[i];
    }
    return STATUS_OK;
}

Status corrections_learn(Arena *arena, const Themes *themes, const ThemeData *data, const Move *moves,
                         const int32_t *labels, Corrections *corrections) {
    SCOPED(arena_free) Arena scratch = {0};
    Reading reading;
    Grouping moved;
    int32_t *numbers;
    float *sums;
    size_t stored = 0;
    *corrections = (Corrections){0};
    TRY(pair_moves(arena, &scratch, data, moves, labels, corrections, &numbers, &stored));
    size_t count = corrections->count;
    if (!count)
        return STATUS_OK;
    if (data->counts.columns)
        TRY(matrix_create_sparse(arena, count, data->counts.columns, stored, &corrections->terms));
    if (data->vectors.columns)
        TRY(matrix_create(arena, count, data->vectors.columns, &corrections->directions));
    TRY(ALLOC(arena, corrections->usual, count));
    TRY(ALLOC(&scratch, sums, data->counts.columns));
    TRY(reading_create(&scratch, themes, data, &reading));
    TRY(group_by_label(&scratch, numbers, theme_data_rows(data), count, &moved));
    for (size_t i = 0; i < count; i++)
        sum_moved(&reading, moved.members + moved.starts[i], group_size(&moved, i), sums, corrections, i);
    return find_usual(&scratch, &reading, moves, labels, corrections);
}

static float merit_of(const Reading *reading, size_t theme) {
    const Themes *themes = reading->themes;
    if (reading->has_direction)
        return (reading->evidence[theme] + themes->text_evidence * reading->cosines[theme]) / NATS_A_MARGIN;
    return reading->cosines[theme] /
           (themes->typical_text_cosine > 0 ? themes->typical_text_cosine : themes->typical_cosine);
}

/* How much better the classifier thinks the source. For a row that has none, that is its best theme. */
static float margin_of(const Reading *reading, int32_t source, int32_t target) {
    size_t k = reading->themes->k;
    if (target < 0 || (size_t)target >= k)
        return BLIND_MARGIN;
    if (reading->data->counts.columns)
        rocchio_match(&reading->themes->rocchio, reading->counts, reading->cosines);
    float own = merit_of(reading, (size_t)target), best = own;
    for (size_t theme = 0; theme < k; theme++)
        if ((size_t)source >= k || theme == (size_t)source)
            best = fmaxf(best, merit_of(reading, theme));
    return best - own;
}

typedef struct {
    const Corrections *corrections;
    const Themes *themes;
    const ThemeData *data;
    const int32_t *fixed;
    Assignments *assignments;
    bool *followed;
} Following;

static Status follow_chunk(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Following *job = context;
    const Corrections *corrections = job->corrections;
    Assignments *assignments = job->assignments;
    Reading reading;
    TRY(reading_create(&scratch, job->themes, job->data, &reading));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        int32_t source = assignments->labels[row];
        float most = LEAST_SUPPORT;
        if (job->fixed[row] >= 0 || !is_source(corrections, source))
            continue;
        read_row(&reading, row);
        for (size_t i = 0; i < corrections->count; i++) {
            int32_t target = corrections->targets[i];
            float support = corrections->sources[i] == source
                                ? product_with(&reading, corrections, i) - corrections->usual[i]
                                : 0;
            if (support <= most || (support -= margin_of(&reading, source, target)) <= most)
                continue;
            most = support;
            job->followed[row] = true;
            assignments->labels[row] = target;
            assignments->scores[row] = target < 0 ? 0 : PLACED_SCORE;
            assignments->reasons[row] = target < 0 ? REASON_POOR_FIT : REASON_NONE;
        }
    }
    return STATUS_OK;
}

Status corrections_apply(const Run *run, const Corrections *corrections, const Themes *themes,
                         const ThemeData *data, const int32_t *fixed, Assignments *assignments,
                         bool *followed) {
    Following job = {corrections, themes, data, fixed, assignments, followed};
    return corrections->count ? parallel_for(run, theme_data_rows(data), ROWS_A_CHUNK, follow_chunk, &job)
                              : STATUS_OK;
}

Status corrections_save(const Corrections *corrections, Bundle *bundle) {
    if (!corrections->count)
        return STATUS_OK;
    if (corrections->terms.columns)
        TRY(matrix_save(&corrections->terms, "correction_terms", bundle));
    if (corrections->directions.columns)
        TRY(matrix_save(&corrections->directions, "correction_directions", bundle));
    TRY(BUNDLE_PUT(bundle, "correction_sources", corrections->sources, corrections->count));
    TRY(BUNDLE_PUT(bundle, "correction_targets", corrections->targets, corrections->count));
    return BUNDLE_PUT(bundle, "correction_usual", corrections->usual, corrections->count);
}

static Status load_sums(const Bundle *bundle, const char *name, size_t rows, size_t columns, Matrix *sums) {
    if (!columns)
        return STATUS_OK;
    TRY(matrix_load(bundle, name, sums));
    return sums->rows == rows && sums->columns == columns
               ? STATUS_OK
               : FAIL(STATUS_DAMAGED, "damaged", "The stored corrections do not match the refit.");
}

Status corrections_load(const Bundle *bundle, const ThemeData *data, Corrections *corrections) {
    const NamedArray *sources = bundle_find(bundle, "correction_sources");
    *corrections = (Corrections){sources ? sources->count : 0};
    if (!sources)
        return STATUS_OK;
    TRY(load_sums(bundle, "correction_terms", corrections->count, data->counts.columns, &corrections->terms));
    TRY(load_sums(bundle, "correction_directions", corrections->count, data->vectors.columns,
                  &corrections->directions));
    TRY(BUNDLE_GET(bundle, "correction_sources", corrections->sources, corrections->count));
    TRY(BUNDLE_GET(bundle, "correction_targets", corrections->targets, corrections->count));
    return BUNDLE_GET(bundle, "correction_usual", corrections->usual, corrections->count);
}
