/* Calibrates, applies and stores the test. */
#include "novelty_evidence.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS = 10, ENOUGH_HELD_OUT = 2000, ROWS_A_CHUNK = 512 };

/* At most this share of held-out documents is novel. */
static const float NOVEL_SHARE = 0.075F;

/* Terms that give this much each are beyond doubt in any corpus, so that a word or two can be a member. */
static const float ENOUGH_A_TERM = 2;

/* What a standard deviation of the cosine is worth, and how many below the mean are beyond doubt. The piece
 * map draws any text towards the corpus, so its vectors say less. */
typedef struct {
    float evidence, deviations;
} VectorTrust;
static const VectorTrust EXACT = {5, 3}, MAPPED = {2, 1};
/* Less, where vectors have so much in common that all their cosines are near 1. */
static const double LEAST_DEVIATION = 0.05;

static const float MEMBER_MARGIN = 6, MEMBER_MARGIN_A_TERM = 0.5F;

static float fit_of(const struct NoveltyScale *scale, Evidence evidence) {
    return evidence.terms +
           (isnan(evidence.cosine) ? 0 : scale->cosine_evidence * (evidence.cosine - scale->mean_cosine));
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
        TRY(evidence_learn(run, &scratch, lesson, taught, &test));
        for (size_t i = fold; i < rows.count; i += folds)
            if (labels[i] >= 0)
                held[(*count)++] = evidence_weigh(&test, lesson->data, rows.rows[i], spare);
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
    scale->cosine_evidence =
        trust.evidence / (float)fmax(deviation, fmin(LEAST_DEVIATION, fmax((1 - mean) / 2, 1e-3)));
    scale->sure_fit = -trust.evidence * trust.deviations;
}

static Status find_least_fit(Arena *arena, const Evidence *held, size_t count, struct NoveltyScale *scale) {
    float *fits;
    uint32_t *order;
    TRY(ALLOC(arena, fits, count));
    TRY(ALLOC(arena, order, count));
    for (size_t i = 0; i < count; i++)
        fits[i] = fit_of(scale, held[i]);
    TRY(sort_descending(fits, count, order));
    size_t novel = (size_t)(NOVEL_SHARE * (float)count);
    /* Too few documents show no quantile, and then only what is plainly far is novel. */
    scale->least_fit =
        novel > 1 ? fits[order[count - novel]] : fminf(fits[order[count - 1]], scale->sure_fit);
    return STATUS_OK;
}

typedef enum { FITS, DOUBTFUL, NOVEL } Verdict;

static bool terms_suffice(const struct NoveltyScale *scale, Evidence evidence) {
    float count = evidence.term_count;
    return count > 0 && evidence.terms > fminf(scale->doubt_a_term, ENOUGH_A_TERM) * count;
}

static bool falls_short(const struct NoveltyScale *scale, Evidence evidence) {
    float sure = scale->sure_fit + scale->doubt_a_term * evidence.term_count;
    return !terms_suffice(scale, evidence) && fit_of(scale, evidence) < fminf(scale->least_fit, sure);
}

/* Most rows pass on their quick evidence alone. A vector may count against a row, and so must be heard. */
static bool plainly_fits(const NoveltyTest *test, const ThemeData *data, size_t row) {
    Evidence least = evidence_for_any_theme(test, data, row);
    return test->centers.rows ? terms_suffice(&test->scale, least) : !falls_short(&test->scale, least);
}

static Verdict judge(const NoveltyTest *test, const ThemeData *data, size_t row, float *spare) {
    if (plainly_fits(test, data, row))
        return FITS;
    Evidence evidence = evidence_weigh(test, data, row, spare);
    if (!falls_short(&test->scale, evidence))
        return FITS;
    evidence.terms += MEMBER_MARGIN + MEMBER_MARGIN_A_TERM * evidence.term_count;
    return falls_short(&test->scale, evidence) ? NOVEL : DOUBTFUL;
}

static int64_t key_of(const ThemeData *data, size_t row) {
    Entries terms = has_own_terms(data) ? sparse_entries(&data->counts, row) : (Entries){0};
    return (int64_t)str_hash((Str){(const char *)terms.indices, terms.count * sizeof *terms.indices},
                             (uint64_t)unknown_terms(data, row));
}

typedef struct {
    const NoveltyTest *test;
    const ThemeData *data;
    bool *chosen; /* [rows]: the members, and then the doubtful ones */
} Review;

static Status review_chunk(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Review *job = context;
    float *spare;
    TRY(ALLOC(&scratch, spare, round_up_to_lanes(job->test->k)));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        if (!job->chosen[row])
            continue;
        Verdict verdict = judge(job->test, job->data, row, spare);
        job->chosen[row] = verdict == DOUBTFUL;
        job->test->accepted[row] = verdict != NOVEL;
    }
    return STATUS_OK;
}

/* Rows that are not listed count as members too, unless some of the listed ones are in no theme. */
static Status remember_members(const Run *run, Arena *arena, const Lesson *lesson, const int32_t *labels,
                               NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = theme_data_rows(lesson->data), labelled = 0, doubtful = 0;
    Review job = {test, lesson->data};
    TRY(ALLOC(&scratch, job.chosen, rows));
    TRY(ALLOC(arena, test->accepted, rows));
    for (size_t i = 0; i < lesson->rows.count; i++)
        labelled += job.chosen[lesson->rows.rows[i]] = labels[i] >= 0;
    if (labelled == lesson->rows.count)
        memset(job.chosen, true, rows);
    TRY(parallel_for(run, rows, ROWS_A_CHUNK, review_chunk, &job));
    for (size_t row = 0; row < rows; row++)
        doubtful += job.chosen[row];
    TRY(ALLOC(arena, test->members, doubtful));
    for (size_t row = 0; row < rows; row++)
        if (job.chosen[row])
            test->members[test->member_count++] = key_of(lesson->data, row);
    qsort(test->members, doubtful, sizeof *test->members, compare_int64);
    return STATUS_OK;
}

typedef struct {
    const Run *run;
    Arena *arena;
    const Lesson *lesson;
    const int32_t *labels;
    NoveltyTest *test;
    Evidence *held;
    size_t held_count;
} Learning;

/* The test and its trial on held-out rows are learnt side by side. */
static Status learn_or_hold_out(void *context, Chunk chunk) {
    Learning *job = context;
    return chunk.index ? evidence_learn(job->run, job->arena, job->lesson, job->labels, job->test)
                       : hold_out(job->run, job->lesson, job->labels, job->held, &job->held_count);
}

Status novelty_learn(const Run *run, Arena *arena, const ThemeData *data, RowList rows, const int32_t *labels,
                     size_t k, NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    Lesson lesson = {data, rows, k};
    Learning job = {run, arena, &lesson, labels, test};
    if (has_own_terms(data))
        TRY(lesson_count_copies(&scratch, &lesson));
    TRY(ALLOC(&scratch, job.held, rows.count));
    TRY(parallel_for(run, 2, 1, learn_or_hold_out, &job));
    scale_cosines(job.held, job.held_count, data->mapped ? MAPPED : EXACT, &test->scale);
    if (job.held_count)
        TRY(find_least_fit(&scratch, job.held, job.held_count, &test->scale));
    return has_own_terms(data) ? remember_members(run, arena, &lesson, labels, test) : STATUS_OK;
}

bool is_novel(const NoveltyTest *test, const ThemeData *data, size_t row, bool had_theme, float *spare) {
    Verdict verdict = test->k ? judge(test, data, row, spare) : FITS;
    if (verdict != DOUBTFUL || had_theme)
        return verdict == NOVEL;
    int64_t key = key_of(data, row);
    return !test->member_count ||
           !bsearch(&key, test->members, test->member_count, sizeof key, compare_int64);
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
    if (test->term_evidence) {
        TRY(BUNDLE_PUT(bundle, "novelty.terms", test->term_evidence, test->theme_evidence.rows));
        TRY(BUNDLE_PUT(bundle, "novelty.members", test->members, test->member_count));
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
    if (test->centers.rows)
        TRY(BUNDLE_GET(bundle, "novelty.centers", test->centers.values, matrix_stored(&test->centers)));
    if (!has_own_terms(data))
        return STATUS_OK;
    TRY(BUNDLE_GET(bundle, "novelty.terms", test->term_evidence, data->counts.columns));
    const NamedArray *members = bundle_find(bundle, "novelty.members");
    test->member_count = members ? members->count : 0;
    TRY(BUNDLE_GET(bundle, "novelty.members", test->members, test->member_count));
    TRY(matrix_load(bundle, "novelty.themes", &test->theme_evidence));
    if (test->theme_evidence.rows != data->counts.columns || test->theme_evidence.columns != k)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored themes do not match the model's vocabulary.");
    return STATUS_OK;
}
