#include "novelty.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/row_product.h"

#include <math.h>

enum { FOLDS = 10, ENOUGH_HELD_OUT = 2000 };

/* At most this share of held-out documents is novel. */
static const float NOVEL_SHARE = 0.08F;

/* Even a corpus of templates should expect this share of new terms. */
static const float LEAST_UNKNOWN_SHARE = 0.05F;

/* The more often a corpus meets a new term, the more of any text's terms it knows. So a term must give this
 * times that share in evidence before a document is beyond doubt. */
static const float DOUBT_A_TERM = 16;

/* What a standard deviation of the cosine is worth, and how many below the mean are beyond doubt. The piece
 * map draws any text towards the corpus, so its vectors say less. */
typedef struct {
    float evidence, deviations;
} VectorTrust;
static const VectorTrust EXACT = {5, 3}, MAPPED = {2, 1};
static const float LEAST_DEVIATION = 0.05F;

static const float LOYAL_EVIDENCE = 4;

static bool has_own_terms(const ThemeData *data) {
    return data->from_text && data->counts.columns > 0;
}

typedef struct {
    const ThemeData *data;
    RowList rows;
    size_t k;
    float *copies; /* [terms]: how many documents each listed one that holds the term stands for */
} Lesson;

static void tally(const Matrix *counts, size_t row, float *holders) {
    Entries terms = sparse_entries(counts, row);
    for (size_t i = 0; i < terms.count; i++)
        holders[terms.indices[i]]++;
}

/* The list leaves copies out, but what a thousand people repeat is no stranger to the corpus. */
static Status count_copies(Arena *arena, Lesson *lesson) {
    const Matrix *counts = &lesson->data->counts;
    float *listed;
    TRY(ALLOC(arena, listed, counts->columns));
    TRY(ALLOC(arena, lesson->copies, counts->columns));
    for (size_t i = 0, row = 0; i < lesson->rows.count; i++) {
        tally(counts, lesson->rows.rows[i], listed);
        while (row <= lesson->rows.rows[i])
            tally(counts, row++, lesson->copies);
    }
    for (size_t term = 0; term < counts->columns; term++)
        lesson->copies[term] /= fmaxf(listed[term], 1);
    return STATUS_OK;
}

/* Makes row t of `themes` say how many of theme t's rows hold each term. */
static Status count_holders(Arena *arena, const Matrix *counts, RowList rows, const Grouping *groups,
                            Matrix *themes) {
    float *holders;
    size_t stored = 0;
    for (size_t i = 0; i < rows.count; i++)
        stored += sparse_entries(counts, rows.rows[i]).count;
    TRY(ALLOC(arena, holders, counts->columns));
    TRY(matrix_create_sparse(arena, groups->count, counts->columns,
                             min_size(stored, groups->count * counts->columns), themes));
    for (size_t theme = 0, end = 0; theme < groups->count; themes->starts[++theme] = end) {
        for (size_t member = groups->starts[theme]; member < groups->starts[theme + 1]; member++)
            tally(counts, rows.rows[groups->members[member]], holders);
        for (uint32_t term = 0; term < counts->columns; term++)
            if (holders[term] > 0) {
                themes->indices[end] = term;
                themes->values[end++] = holders[term];
                holders[term] = 0;
            }
    }
    return STATUS_OK;
}

/* A member takes half of its known terms from its theme and half from the corpus. A text on another subject
 * knows half as many, and takes them from the whole vocabulary alike. */
static Status learn_terms(Arena *arena, const Lesson *lesson, const Grouping *groups, NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    const ThemeData *data = lesson->data;
    RowList rows = lesson->rows;
    size_t terms = data->counts.columns;
    Matrix themes;
    float *holders, known = 0, unknown = 0, seen = 0, seen_once = 0;
    TRY(count_holders(&scratch, &data->counts, rows, groups, &themes));
    TRY(ALLOC(&scratch, holders, terms));
    for (size_t theme = 0; theme < test->k; theme++)
        row_add_scaled(&themes, theme, 1, holders);
    for (size_t term = 0; term < terms; term++) {
        known += holders[term];
        seen += holders[term] > 0;
        seen_once += holders[term] == 1;
    }
    for (size_t member = 0; member < groups->starts[test->k]; member++)
        unknown += unknown_terms(data, rows.rows[groups->members[member]]);
    /* Good and Turing: new terms come as often as those that were seen once. */
    float share = (unknown + seen_once + 1) / (unknown + known + 1);
    test->scale.sure_fit_a_term = DOUBT_A_TERM * share;
    share = fmaxf(share, LEAST_UNKNOWN_SHARE);
    float strange = logf(2 * share / (1 + share));
    test->scale.unknown_evidence = data->unknown_terms ? strange : 0;
    TRY(ALLOC(arena, test->term_evidence, terms));
    for (size_t term = 0; term < terms; term++)
        test->term_evidence[term] =
            holders[term] > 0 ? logf(lesson->copies[term] * holders[term] * seen / known) : strange;
    for (size_t theme = 0; theme < test->k; theme++) {
        float size = (float)row_sum(&themes, theme);
        for (size_t at = themes.starts[theme]; at < themes.starts[theme + 1]; at++)
            themes.values[at] = log1pf(themes.values[at] / size * known / holders[themes.indices[at]]);
    }
    return matrix_transpose(arena, &themes, &test->theme_evidence);
}

static Status learn_centers(Arena *arena, const Matrix *vectors, RowList rows, const Grouping *groups,
                            Matrix *centers) {
    SCOPED(arena_free) Arena scratch = {0};
    float *sum;
    TRY(ALLOC(&scratch, sum, vectors->columns));
    TRY(matrix_create(arena, vectors->columns, round_up_to_lanes(groups->count), centers));
    for (size_t theme = 0; theme < groups->count; theme++) {
        memset(sum, 0, vectors->columns * sizeof *sum);
        for (size_t member = groups->starts[theme]; member < groups->starts[theme + 1]; member++) {
            size_t row = rows.rows[groups->members[member]];
            if (has_vector(vectors, row))
                row_add_scaled(vectors, row, 1 / sqrtf(row_squared_norm(vectors, row)), sum);
        }
        vector_normalize(sum, vectors->columns);
        for (size_t i = 0; i < vectors->columns; i++)
            matrix_row(centers, i)[theme] = sum[i];
    }
    return STATUS_OK;
}

/* All but the calibration. */
static Status learn_themes(Arena *arena, const Lesson *lesson, const int32_t *labels, NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *vectors = &lesson->data->vectors;
    size_t k = lesson->k;
    Grouping groups;
    *test = (NoveltyTest){k};
    TRY(group_by_label(&scratch, labels, lesson->rows.count, k, &groups));
    TRY(ALLOC(arena, test->priors, k));
    for (size_t theme = 0; theme < k; theme++)
        test->priors[theme] = logf((float)(group_size(&groups, theme) + 1) / (float)(groups.starts[k] + 1));
    if (lesson->copies)
        TRY(learn_terms(arena, lesson, &groups, test));
    return vectors->columns ? learn_centers(arena, vectors, lesson->rows, &groups, &test->centers)
                            : STATUS_OK;
}

typedef struct {
    float terms;  /* their log likelihood ratio */
    float cosine; /* NAN without a vector */
    float term_count;
} Evidence;

static Evidence weigh(const NoveltyTest *test, const ThemeData *data, size_t row, float *spare) {
    Evidence evidence = {0, NAN};
    if (test->term_evidence) {
        Entries terms = sparse_entries(&data->counts, row);
        evidence.term_count = (float)terms.count + unknown_terms(data, row);
        memcpy(spare, test->priors, test->k * sizeof *spare);
        for (size_t i = 0; i < terms.count; i++) {
            evidence.terms += test->term_evidence[terms.indices[i]];
            row_add_scaled(&test->theme_evidence, terms.indices[i], 1, spare);
        }
        evidence.terms += spare[vector_greatest_index(spare, test->k)] +
                          unknown_terms(data, row) * test->scale.unknown_evidence;
    }
    if (test->centers.rows && has_vector(&data->vectors, row)) {
        row_times_table(matrix_entries(&data->vectors, row), &test->centers, spare);
        evidence.cosine =
            spare[vector_greatest_index(spare, test->k)] / sqrtf(row_squared_norm(&data->vectors, row));
    }
    return evidence;
}

static float fit_of(const struct NoveltyScale *scale, Evidence evidence) {
    float vector =
        isnan(evidence.cosine) ? 0 : scale->cosine_evidence * (evidence.cosine - scale->mean_cosine);
    /* A vector alone does not overrule terms that fit. */
    return evidence.terms + (evidence.term_count > 0 ? fmaxf(vector, scale->sure_fit) : vector);
}

/* Cross-validation, which stops after the fold that makes enough. */
static Status hold_out(const Run *run, const Lesson *lesson, const int32_t *labels, Evidence *held,
                       size_t *count) {
    RowList rows = lesson->rows;
    size_t folds = max_size(FOLDS, rows.count / ENOUGH_HELD_OUT);
    *count = 0;
    for (size_t fold = 0; fold < folds && *count < ENOUGH_HELD_OUT; fold++) {
        SCOPED(arena_free) Arena scratch = {0};
        NoveltyTest test;
        int32_t *taught;
        float *spare;
        TRY(run_check(run));
        TRY(ALLOC(&scratch, spare, round_up_to_lanes(lesson->k)));
        TRY(COPY(&scratch, taught, labels, rows.count));
        for (size_t i = fold; i < rows.count; i += folds)
            taught[i] = CLUSTER_NONE;
        TRY(learn_themes(&scratch, lesson, taught, &test));
        for (size_t i = fold; i < rows.count; i += folds)
            if (labels[i] >= 0)
                held[(*count)++] = weigh(&test, lesson->data, rows.rows[i], spare);
    }
    return STATUS_OK;
}

static void scale_cosines(const Evidence *held, size_t count, VectorTrust trust, struct NoveltyScale *scale) {
    double vectors = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(held[i].cosine)) {
            vectors++;
            sum += held[i].cosine;
            squares += held[i].cosine * held[i].cosine;
        }
    if (vectors == 0)
        return;
    double mean = sum / vectors, deviation = sqrt(fmax(squares / vectors - mean * mean, 0));
    scale->mean_cosine = (float)mean;
    scale->cosine_evidence = trust.evidence / fmaxf((float)deviation, LEAST_DEVIATION);
    scale->sure_fit = -trust.evidence * trust.deviations;
}

/* A quantile of the fits, less a margin that matters when only a few of them lie below it. */
static Status find_least_fit(Arena *arena, const Evidence *held, size_t count, struct NoveltyScale *scale) {
    float *fits;
    uint32_t *order;
    TRY(ALLOC(arena, fits, count));
    TRY(ALLOC(arena, order, count));
    for (size_t i = 0; i < count; i++)
        fits[i] = fit_of(scale, held[i]);
    TRY(sort_descending(fits, count, order));
    float below = NOVEL_SHARE * (float)count, quantile = fits[order[count - max_size((size_t)below, 1)]];
    scale->least_fit = quantile - (fits[order[count / 2]] - quantile) / below;
    return STATUS_OK;
}

Status novelty_learn(const Run *run, Arena *arena, const ThemeData *data, RowList rows, const int32_t *labels,
                     size_t k, NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    Lesson lesson = {data, rows, k};
    Evidence *held;
    size_t count;
    if (has_own_terms(data))
        TRY(count_copies(&scratch, &lesson));
    TRY(ALLOC(&scratch, held, rows.count));
    TRY(hold_out(run, &lesson, labels, held, &count));
    TRY(learn_themes(arena, &lesson, labels, test));
    scale_cosines(held, count, data->mapped ? MAPPED : EXACT, &test->scale);
    return count ? find_least_fit(&scratch, held, count, &test->scale) : STATUS_OK;
}

bool is_novel(const NoveltyTest *test, const ThemeData *data, size_t row, bool had_theme, float *spare) {
    if (test->k == 0)
        return false;
    Evidence evidence = weigh(test, data, row, spare);
    float sure = test->scale.sure_fit + test->scale.sure_fit_a_term * evidence.term_count;
    return fit_of(&test->scale, evidence) + (had_theme ? LOYAL_EVIDENCE : 0) <
           fminf(test->scale.least_fit, sure);
}

float novelty_discount(const NoveltyTest *test, const ThemeData *data, size_t row) {
    if (test->scale.unknown_evidence == 0)
        return 1;
    float known = (float)sparse_entries(&data->counts, row).count + 1;
    return sqrtf(known / (known + unknown_terms(data, row)));
}

Status novelty_save(const NoveltyTest *test, Bundle *bundle) {
    TRY(bundle_put_copy(bundle, "novelty.scale", ARRAY_F32, &test->scale,
                        sizeof test->scale / sizeof(float)));
    TRY(BUNDLE_PUT(bundle, "novelty.priors", test->priors, test->k));
    if (test->term_evidence) {
        TRY(BUNDLE_PUT(bundle, "novelty.terms", test->term_evidence, test->theme_evidence.rows));
        TRY(matrix_save(&test->theme_evidence, "novelty.themes", bundle));
    }
    return test->centers.rows
               ? BUNDLE_PUT(bundle, "novelty.centers", test->centers.values, matrix_stored(&test->centers))
               : STATUS_OK;
}

Status novelty_load(const Bundle *bundle, const ThemeData *data, size_t k, NoveltyTest *test) {
    float *scale;
    *test = (NoveltyTest){0};
    if (!bundle_find(bundle, "novelty.scale"))
        return STATUS_OK;
    *test = (NoveltyTest){k, .centers = {data->vectors.columns, round_up_to_lanes(k)}};
    TRY(BUNDLE_GET(bundle, "novelty.scale", scale, sizeof test->scale / sizeof *scale));
    memcpy(&test->scale, scale, sizeof test->scale);
    TRY(BUNDLE_GET(bundle, "novelty.priors", test->priors, k));
    if (test->centers.rows)
        TRY(BUNDLE_GET(bundle, "novelty.centers", test->centers.values, matrix_stored(&test->centers)));
    if (!has_own_terms(data))
        return STATUS_OK;
    TRY(BUNDLE_GET(bundle, "novelty.terms", test->term_evidence, data->counts.columns));
    TRY(matrix_load(bundle, "novelty.themes", &test->theme_evidence));
    if (test->theme_evidence.rows != data->counts.columns || test->theme_evidence.columns != k)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored themes do not match the model's vocabulary.");
    return STATUS_OK;
}
