#pragma once

#include "kindred/linalg/matrix.h"

typedef struct {
    double nats; /* over all the words that were judged */
    size_t words;
} HeldOutGain;

/* How much better the clusters predict a row's words from its others than one would. */
Status held_out_gain(const Matrix *terms, const int32_t *labels, size_t k, HeldOutGain *gain);
