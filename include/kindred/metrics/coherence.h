/* How well a list of terms hangs together: the mean, over its pairs, of normalised pointwise mutual
 * information, ln(P(a,b) / (P(a) P(b))) / -ln P(a,b), where P is a share of the rows. It runs from -1 (never
 * in one row) through 0 (independent) to 1 (always together). */
#pragma once

#include "kindred/linalg/matrix.h"

/* Terms past this many in a list are ignored. */
enum { COHERENCE_TERMS = 10 };

typedef struct {
    const uint32_t *terms; /* distinct columns of the counts, best first */
    size_t count;
} TermIds;

/* Fills coherences[list_count], with NAN for a list of fewer than two terms, and `*mean` with the mean of
 * the others, or NAN. `counts` is sparse. One pass over its entries. */
Status coherence_npmi(const Run *run, const Matrix *counts, const TermIds *lists, size_t list_count,
                      double *coherences, double *mean);
