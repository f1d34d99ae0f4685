/* How much each term counts. A document's entry is its damped count times the term's weight. */
#pragma once

#include "themes.h"

/* Makes weights[counts->columns]: the inverse document frequency among `rows`, falling to nothing for a term
 * that nearly all of them hold. */
Status term_weights_idf(Arena *arena, const Matrix *counts, RowList rows, float **weights);

typedef struct {
    Matrix matrix;   /* sparse unit rows, some of which may be empty */
    uint32_t *terms; /* [matrix.columns]: the column of the counts that each one is */
} WeightedRows;

/* Leaves out the terms that only one of `rows` holds, which link it to no other, unless the rows are few. */
Status term_weights_apply(const Run *run, Arena *arena, const Matrix *counts, RowList rows,
                          const float *weights, WeightedRows *weighted);

/* Scales up the terms whose documents lie in one region of a graph of so many `neighbours`, and down those
 * that are used everywhere, both in `weights` and in `weighted`. */
Status term_weights_by_locality(const Run *run, size_t neighbours, WeightedRows *weighted, float *weights);
