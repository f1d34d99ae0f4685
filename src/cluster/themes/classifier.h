/* Finished themes: a classifier that assigns any document, whether or not the fit saw it. Text goes by
 * Rocchio's nearest centroid, and vectors by a linear discriminant to which their text adds evidence. */
#pragma once

#include "novelty.h"

typedef struct {
    float *term_weights; /* [terms] */
    /* Sparse [terms][k]. A theme's column is the square root of the sum of its documents' weighted unit rows,
     * scaled to unit length. The root keeps a few common words from outvoting the many telling ones. */
    Matrix table;
    const float **dense_rows; /* [terms], or NULL: a common term's row of the table, with its zeros */
} Rocchio;

/* rocchio.c: makes the table, given the weights. labels[rows.count] are below k, or negative to leave a row
 * out. */
Status rocchio_learn(const Run *run, Arena *arena, const Matrix *counts, RowList rows, const int32_t *labels,
                     size_t k, Rocchio *rocchio);

/* Makes the dense rows, if matching this many `rows` repays them. They change no result. */
Status rocchio_prepare(Arena *arena, size_t rows, Rocchio *rocchio);

/* Fills cosines[k] for one row of term counts; all are zero if no theme has any of its terms. */
void rocchio_match(const Rocchio *rocchio, Entries counts, float *cosines);

/* As the arrays term_weights (f32 [terms]) and the matrix `rocchio`. */
Status rocchio_save(const Rocchio *rocchio, Bundle *bundle);
Status rocchio_load(const Bundle *bundle, size_t terms, size_t k, Rocchio *rocchio);

typedef struct {
    float *mean;    /* [dimensions]: a vector is taken as the direction from here to its unit self */
    Matrix weights; /* [dimensions][k, rounded up to lanes] */
    float *offsets; /* [weights.columns] */
    Matrix centers; /* [k][dimensions], of unit length */
} Discriminant;

/* linear_discriminant.c: from a space with vectors, and labels[its rows] below k. */
Status discriminant_learn(const Run *run, Arena *arena, const Embedding *embedding, const int32_t *labels,
                          size_t k, Discriminant *discriminant);

/* Fills direction[dimensions] and, with log likelihoods up to a constant, evidence[weights.columns]. */
void discriminant_match(const Discriminant *discriminant, const float *vector, float *direction,
                        float *evidence);

/* As the f32 arrays vector_mean, vector_weights, vector_offsets and vector_centers, shaped as above. */
Status discriminant_save(const Discriminant *discriminant, Bundle *bundle);
Status discriminant_load(const Bundle *bundle, size_t dimensions, size_t k, Discriminant *discriminant);

typedef struct {
    size_t k;
    Rocchio rocchio;           /* if the data has terms */
    Discriminant discriminant; /* if it has vectors */
    NoveltyTest novelty;
    float typical_cosine; /* the mean, over the sample, of a document's with its theme */

    /* If it has both. */
    float text_evidence; /* what a text's cosine with a theme is worth beside its vector's log likelihood */
    float typical_text_cosine; /* for documents with no vector; 0 takes their zeros for one */
} Themes;

/* classifier.c: from labels[space->sample.count], each below k or CLUSTER_NONE. A theme may have no rows. The
 * other distinct rows are assigned, and then give the centroids the words that the sample lacks. */
Status themes_learn(const Run *run, Arena *arena, const ThemeData *data, const ThemeSpace *space,
                    const int32_t *labels, size_t k, Themes *themes);

/* Makes rows keep the themes that they had, unless another is clearly better or they clearly fit none. */
typedef struct {
    const int32_t *labels; /* [rows], below k or negative */
    float evidence;        /* added to that theme's log likelihood, for a row with a vector */
    float cosine;          /* otherwise added to its cosine, as a share of the typical one */
} Loyalty;

/* A row's score is c / (c + typical_cosine), where c is its cosine with its theme, so 0.5 is an ordinary fit
 * in any corpus. A text with no vector goes by its terms. One is left unassigned if no theme has any of them,
 * or if it fits no theme (novelty.h). */
Status themes_assign(const Run *run, Arena *arena, const Themes *themes, const ThemeData *data,
                     const Loyalty *loyalty, Assignments *assignments);

/* The same, but quicker, for the very data that the themes were learnt from. */
Status themes_assign_own(const Run *run, Arena *arena, const Themes *themes, const ThemeData *data,
                         Assignments *assignments);

/* As the arrays k (u64), typical_cosine, text_evidence and typical_text_cosine (f32), beside those of
 * Rocchio, the discriminant and the novelty test. */
Status themes_save(const Themes *themes, const ThemeData *data, Bundle *bundle);

/* Borrows from the bundle. Fails as damaged unless it suits data like this. */
Status themes_load(const Bundle *bundle, const ThemeData *data, Themes *themes);

/* fit.c: finds `k` themes or, if that is 0, as many up to `max_k` as suit the data, which has at least one
 * row. There are no more than there are distinct rows. Sets the fit's k, trials and space. If there are
 * `repeats`, each is a theme, and no other row shapes them. */
Status themes_fit(const Run *run, Arena *arena, const ThemeData *data, RowList repeats, size_t k,
                  size_t max_k, Themes *themes, Fit *fit);
