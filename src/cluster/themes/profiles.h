/* Themes as weights on terms, by which any text is assigned. */
#pragma once

#include "content.h"

typedef struct {
    float *term_weights; /* [terms] */
    /* Sparse [terms][k]. A theme's column is the square root of the sum of its documents' weighted unit rows,
     * scaled to unit length. The root keeps a few common words from outvoting the many telling ones. */
    Matrix table;
} Profiles;

/* Makes the table, given the weights. labels[rows.count] are below k, or negative to leave a row out. */
Status profiles_learn(const Run *run, Arena *arena, const Matrix *counts, RowList rows, const int32_t *labels,
                      size_t k, Profiles *profiles);

/* Fills cosines[k] for one row of term counts; all are zero if no theme has any of its terms. */
void profiles_match(const Profiles *profiles, Entries counts, float *cosines);

/* As the arrays term_weights (f32 [terms]) and the matrix `profiles`. */
Status profiles_save(const Profiles *profiles, Bundle *bundle);
Status profiles_load(const Bundle *bundle, size_t terms, size_t k, Profiles *profiles);
