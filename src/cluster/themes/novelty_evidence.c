#include "novelty_evidence.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/row_groups.h"
#include "kindred/linalg/row_product.h"

#include <math.h>

/* Even a corpus of templates should expect this share of new terms. */
static const float LEAST_UNKNOWN_SHARE = 0.05F;

/* A corpus with a wide and growing vocabulary knows more of any text's terms than the ratio allows for. So a
 * document is beyond doubt only with this much evidence for each of its terms, times the vocabulary's size
 * and its share of new terms. */
static const float DOUBT = 0.025F, LEAST_DOUBT = 0.4F;

static void tally(UNUSED const void *context, Entries terms, float *holders) {
    for (size_t i = 0; i < terms.count; i++)
        holders[terms.indices[i]]++;
}

Status lesson_count_copies(Arena *arena, Lesson *lesson) {
    const Matrix *counts = &lesson->data->counts;
    float *listed;
    TRY(ALLOC(arena, listed, counts->columns));
    TRY(ALLOC(arena, lesson->copies, counts->columns));
    for (size_t i = 0, row = 0; i < lesson->rows.count; i++) {
        tally(NULL, sparse_entries(counts, lesson->rows.rows[i]), listed);
        while (row <= lesson->rows.rows[i])
            tally(NULL, sparse_entries(counts, row++), lesson->copies);
    }
    for (size_t term = 0; term < counts->columns; term++)
        lesson->copies[term] /= fmaxf(listed[term], 1);
    return STATUS_OK;
}

/* A member takes half of its known terms from its theme and half from the corpus. A text on another subject
 * knows half as many, and takes them from the whole vocabulary alike. */
static Status learn_terms(const Run *run, Arena *arena, const Lesson *lesson, const Grouping *groups,
                          NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    const ThemeData *data = lesson->data;
    RowList rows = lesson->rows;
    size_t terms = data->counts.columns;
    Matrix themes;
    float *holders, known = 0, unknown = 0, seen = 0, seen_once = 0;
    TRY(rows_sum_by_group(run, &scratch, &data->counts, rows.rows, groups, tally, NULL, &themes));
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
    test->scale.doubt_a_term = fmaxf(DOUBT * seen * share, LEAST_DOUBT);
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

Status evidence_learn(const Run *run, Arena *arena, const Lesson *lesson, const int32_t *labels,
                      NoveltyTest *test) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *vectors = &lesson->data->vectors;
    size_t k = lesson->k;
    Grouping groups;
    *test = (NoveltyTest){k};
    TRY(group_by_label(&scratch, labels, lesson->rows.count, k, &groups));
    if (lesson->copies)
        TRY(learn_terms(run, arena, lesson, &groups, test));
    return vectors->columns ? learn_centers(arena, vectors, lesson->rows, &groups, &test->centers)
                            : STATUS_OK;
}

Evidence evidence_for_any_theme(const NoveltyTest *test, const ThemeData *data, size_t row) {
    if (!test->term_evidence)
        return (Evidence){0, NAN};
    Entries terms = sparse_entries(&data->counts, row);
    float unknown = unknown_terms(data, row), sum = unknown * test->scale.unknown_evidence;
    for (size_t i = 0; i < terms.count; i++)
        sum += test->term_evidence[terms.indices[i]];
    return (Evidence){sum, NAN, (float)terms.count + unknown};
}

Evidence evidence_weigh(const NoveltyTest *test, const ThemeData *data, size_t row, float *spare) {
    Evidence evidence = evidence_for_any_theme(test, data, row);
    if (test->term_evidence) {
        Entries terms = sparse_entries(&data->counts, row);
        memset(spare, 0, test->k * sizeof *spare);
        for (size_t i = 0; i < terms.count; i++)
            row_add_scaled(&test->theme_evidence, terms.indices[i], 1, spare);
        evidence.terms += spare[vector_greatest_index(spare, test->k)];
    }
    if (test->centers.rows && has_vector(&data->vectors, row)) {
        row_times_table(matrix_entries(&data->vectors, row), &test->centers, spare);
        evidence.cosine =
            spare[vector_greatest_index(spare, test->k)] / sqrtf(row_squared_norm(&data->vectors, row));
    }
    return evidence;
}
