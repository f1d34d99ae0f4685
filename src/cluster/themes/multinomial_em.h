/* Clusters as distributions over words, each document being judged by the others alone. */
#pragma once

#include "space.h"

/* Improves labels[rows] by a few rounds of EM for a mixture of multinomials, in which a document's evidence
 * is averaged with its neighbours'. It hears the rare words that the embedding leaves out. On one thread. */
Status wording_refine(const Run *run, const Space *space, size_t k, int32_t *labels);

/* How many nats of a word's surprise its document's cluster saves, judged on the first rows. */
Status wording_information(const Matrix *terms, const int32_t *labels, size_t k, double *information);
