/* What the steps of guided.h share. */
#pragma once

#include "guided.h"
#include "novelty_evidence.h"

enum { MOST_COPIED_BYTES = 1 << 27 };

/* guided_rows.c: one ThemeData of `rows`, and then the guides. */
Status guided_rows_join(Arena *arena, const ThemeData *data, RowList rows, const Guides *guides,
                        ThemeData *joined);

/* Makes the listed vectors into directions from the embedding's mean. A row of zeros stays so. */
Status guided_rows_center(Arena *arena, const Matrix *vectors, RowList rows, const Embedding *embedding,
                          Matrix *directions);

/* guide_rules.c: sets labels[rows] to the theme of a keyword that the row has, and leaves the others. Between
 * themes it goes by `rocchio` or, if that is NULL, leaves the row too. */
Status keywords_apply(const Run *run, const GuideRules *rules, const Rocchio *rocchio, const Matrix *counts,
                      int32_t *labels);

/* How the sample stands to the guides. Similarities are cosines of whole vectors and words side by side. */
typedef struct {
    Matrix to_center;  /* [rows][given]: with the mean of each theme's guides */
    Matrix to_nearest; /* [rows][given]: with its nearest guides, as a soft maximum */
    Matrix landings; /* [rows][given]: where its guides have their nearest rows; each column sums to 1 or 0 */
    float *closest;  /* [given]: the mean of `to_center` over the rows where that is highest */
    float *to_own;   /* [rows]: with the mean of the other rows of its unguided theme */
    Matrix of_themes; /* [unguided themes][given]: of their mean with that of the guides */
} Affinity;

/* guide_affinity.c: O(guides × the sample's size). */
Status affinity_measure(const Run *run, Arena *arena, const ThemeData *joined, const ThemeSpace *space,
                        const Guides *guides, const int32_t *unguided, size_t unguided_k, Affinity *affinity);

/* guided_em.c: gives each of labels[rows] that is CLUSTER_NONE one of the themes that are `broad`. Those with
 * a label from `given` up take no part. */
Status guided_em(const Run *run, const Embedding *embedding, const Affinity *affinity,
                 const int32_t *unguided, const bool *broad, int32_t *labels);
