/* The space in which a sample of the documents is clustered. */
#pragma once

#include "content.h"

typedef struct {
    Matrix terms;  /* sparse unit rows of weighted terms; no columns if there are none */
    Matrix walk;   /* the neighbour graph */
    Matrix points; /* dense unit rows: each document's embedding, blended with its neighbourhood's */

    /* With vectors only. */
    float *vector_mean; /* [vectors.columns]: of the unit vectors */
    Matrix axes;        /* [vectors.columns][dimensions]: their principal axes */
    Matrix reduced;     /* [rows][dimensions]: their directions from the mean, on those axes */
} Space;

/* For telling up to `k` themes apart. It adjusts term_weights[counts.columns] as weights_focus() does. */
Status space_create(const Run *run, Arena *arena, const Content *content, RowList sample, size_t k,
                    float *term_weights, Space *space);

size_t space_dimensions(size_t rows, size_t k);
