/* What a row's terms and vector say for its belonging to some theme. */
#pragma once

#include "novelty.h"

static inline bool has_own_terms(const ThemeData *data) {
    return data->from_text && data->counts.columns > 0;
}

static inline float unknown_terms(const ThemeData *data, size_t row) {
    return data->unknown_terms ? (float)data->unknown_terms[data->row_documents[row]] : 0;
}

typedef struct {
    const ThemeData *data;
    RowList rows;
    size_t k;
    float *copies; /* [terms]: how many documents each listed one that holds the term stands for */
} Lesson;

/* The list leaves copies out, but what a thousand people repeat is no stranger to the corpus. */
Status lesson_count_copies(Arena *arena, Lesson *lesson);

/* Makes a test that is not yet calibrated. */
Status evidence_learn(const Run *run, Arena *arena, const Lesson *lesson, const int32_t *labels,
                      NoveltyTest *test);

typedef struct {
    float terms;  /* their log likelihood ratio */
    float cosine; /* NAN without a vector */
    float term_count;
} Evidence;

Evidence evidence_weigh(const NoveltyTest *test, const ThemeData *data, size_t row, float *spare);

/* The part of that which is quick to weigh. It has no cosine, and the best theme can only add to its terms.
 */
Evidence evidence_for_any_theme(const NoveltyTest *test, const ThemeData *data, size_t row);
