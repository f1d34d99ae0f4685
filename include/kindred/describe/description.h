/* What clusters are about: their terms, a label each, and examples. Computed once a fit, kept in a Bundle.
 *
 * 1. Members are weighted so that copies of a text count once (member_weights.c).
 * 2. Terms are ranked by how much commoner they are in the cluster than outside it (distinctive_terms.c).
 * 3. Examples are the typical, readable members that do not repeat each other (examples.c).
 * 4. Phrases that members wrote are rated by how well they read (phrase_merit.c), and then by how many
 *    members would be filed under them, alone or joined (label_contest.c). Fields have labels of their own
 * (field_labels.c).
 * 5. Each cluster gets its best label that no other has (label_choice.c). */
#pragma once

#include "kindred/features/features.h"

typedef enum { RANK_DISTINCTIVE, RANK_TFIDF, RANK_FREQUENCY, RANK_LIFT, RANK_PROBABILITY } TermRank;

/* By TermRank; ends with NULL. */
extern const char *const term_rank_names[];

enum { DESCRIPTION_TERMS = 10, DESCRIPTION_EXAMPLES = 10 };

typedef struct {
    const Features *features;
    const Str *texts; /* [features->documents], as a Dataset holds them; NULL when there are none */
    size_t k;
    const int32_t *labels;           /* [rows], below k or negative */
    const float *scores;             /* [rows], higher for a more typical member */
    const float *term_probabilities; /* [k][vocabulary.count] from a topic model, or NULL */
    const float *weights;            /* [rows][k] from a mixture, or NULL */
    const Str *names;                /* [k] to be used as the labels, or NULL */
    const Bundle *vectorizer;        /* the features' state, to choose labels by meaning; or NULL */
    const Str *former_labels;        /* [k] to keep while nearly as good as any, some empty; or NULL */
} DescriptionInput;

/* Adds arrays named "description.*" to `bundle`. They live in `arena` and borrow nothing from `input`. */
Status description_make(const Run *run, Arena *arena, const DescriptionInput *input, Bundle *bundle);

typedef struct {
    Str term; /* as people write it */
    Str stem;
    double weight;
    size_t column; /* in the vocabulary */
} RankedTerm;

typedef struct {
    Str label;         /* never empty, and no two are alike */
    RankedTerm *terms; /* the first of RANK_DISTINCTIVE, up to DESCRIPTION_TERMS */
    size_t term_count;
    const uint32_t *examples; /* rows, best first, up to DESCRIPTION_EXAMPLES; show the first that remain */
    size_t example_count;
} ClusterDescription;

typedef struct TermTable TermTable;

/* Read-only once loaded, so threads may share it. */
typedef struct {
    size_t k;
    ClusterDescription *clusters; /* [k] */
    TermTable *table;
} Description;

/* Borrows from `bundle`. */
Status description_load(Arena *arena, const Bundle *bundle, Description *description);

/* All of a cluster's terms by `rank`, heaviest first; none when there is no text. Linear in their number. */
Status description_terms(Arena *arena, const Description *description, size_t cluster, TermRank rank,
                         RankedTerm **terms, size_t *count);
