/* Novelty detection: whether a document fits any theme at all.
 *
 * Its fit is a log likelihood ratio, of its likeliest theme against a text on some other subject. Terms give
 * evidence by naive Bayes, and a vector by its cosine with the nearest theme. The threshold comes from the
 * fits of documents that were held out, as those that taught the themes look better than new ones will.
 *
 * What the user put in a corpus is likelier to be on its subjects than what comes later, so a member must fit
 * clearly worse to be novel. The few for which that matters are remembered, so that they get the same answer
 * whenever they are met. */
#pragma once

#include "themes.h"

/* All zero is a test that finds nothing novel. */
typedef struct {
    size_t k;
    float *term_evidence;  /* [terms]: for any theme; NULL if terms do not count */
    Matrix theme_evidence; /* sparse [terms][k]: what a term adds to that, for the themes that have it */
    Matrix centers;        /* [dimensions][k, rounded up to lanes], with unit columns; or no rows */
    int64_t *members;      /* ascending hashes of the terms of the members that need their margin */
    size_t member_count;
    bool *accepted; /* by row of the data that taught it: known not to be novel. Or NULL; never stored */
    struct NoveltyScale {
        float unknown_evidence; /* of a term outside the vocabulary */
        float mean_cosine, cosine_evidence;
        float least_fit;              /* by the held-out documents */
        float sure_fit, doubt_a_term; /* what is enough even below that, for a corpus where all fit well */
    } scale;
} NoveltyTest;

/* labels[rows.count] are below k, or negative for a row whose words stay strange. */
Status novelty_learn(const Run *run, Arena *arena, const ThemeData *data, RowList rows, const int32_t *labels,
                     size_t k, NoveltyTest *test);

/* A row that `had_theme` has the margin of a member. `spare` is [k, rounded up to lanes]. */
bool is_novel(const NoveltyTest *test, const ThemeData *data, size_t row, bool had_theme, float *spare);

/* 0 to 1: what is left of a row's cosine once its unknown terms count in its length. */
float novelty_discount(const NoveltyTest *test, const ThemeData *data, size_t row);

/* As the arrays novelty.*; a bundle without them gives the test of all zeros. */
Status novelty_save(const NoveltyTest *test, Bundle *bundle);
Status novelty_load(const Bundle *bundle, const ThemeData *data, size_t k, NoveltyTest *test);
