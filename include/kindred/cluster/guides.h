/* Rows whose theme is fixed. Given themes, corrections and merges all reach `auto` in this form.
 *
 * Guides stand beside the features and are no members. A document whose theme is fixed has a copy among
 * them, so sampling and deduplication cannot lose it. */
#pragma once

#include "kindred/linalg/matrix.h"

typedef enum {
    GUIDE_EXAMPLE, /* a text or document of the theme */
    GUIDE_NAME,    /* its label, or a phrase that describes it */
    GUIDE_KEYWORD, /* the same, and any document that has all of its terms belongs to the theme */
} GuideKind;

typedef struct {
    size_t given; /* the number of themes; 0 when there are no guides */
    Str *labels;  /* [given] */
    bool closed;  /* what fits none of them stays unassigned, and makes no theme */

    size_t count;
    Matrix counts, vectors; /* [count] rows with the features' columns, as in ThemeData */
    int32_t *themes;        /* [count], below `given` */
    uint8_t *kinds;         /* [count] GuideKind */

    int32_t *fixed; /* [features.rows]: the theme that a row must have, or CLUSTER_NONE */
} Guides;
