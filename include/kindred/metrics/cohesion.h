/* How well a cluster holds together: the share of pairs of its members that are more alike, by cosine, than
 * 95% of the pairs of a member and an outsider, scaled so that chance gives 0 and all of them 1. It goes by
 * ranks, and so does not depend on what cosines are usual for a corpus or an encoder. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Fills cohesions[k] from a fixed sample of pairs, with NAN for a cluster of one or with no outsider. The
 * rows are dense vectors, or sparse counts that idf[columns] weights. A row of zeros is left out. */
Status cohesion_measure(const Run *run, const Matrix *rows, const float *idf, const int32_t *labels, size_t k,
                        double *cohesions);
