/* The steps of description_make(). */
#pragma once

#include "kindred/base/sort.h"
#include "kindred/describe/description.h"

enum { LABEL_WORDS = 4, LABEL_CANDIDATES = 12 };

/* A label that lists terms ends at this many, or once they cover this share of the cluster. */
enum { LISTED_TERMS = 3 };
static const double COVERED = 0.5;

typedef struct {
    Str text;
    double merit;
    uint32_t columns[LABEL_WORDS]; /* of its words that are terms */
    size_t column_count;
} LabelCandidate;

/* What is known of one cluster. One thread works on it at a time. */
typedef struct {
    Arena arena;
    const uint32_t *rows;
    size_t size;
    float *voices; /* [size]: how much each member has to say; 0 for a copy */
    double voice_total;

    size_t term_count; /* of the next four, which are in column order */
    uint32_t *columns;
    float *counts;
    float *holders;     /* the voices of the members that hold the term */
    float *distinctive; /* NAN for a term that is not to be shown */

    uint32_t *ranking; /* places in those arrays, most distinctive first */
    size_t ranked;

    uint32_t examples[DESCRIPTION_EXAMPLES];
    size_t example_count;
    LabelCandidate candidates[LABEL_CANDIDATES];
    size_t candidate_count;
} Portrait;

typedef struct {
    const DescriptionInput *input;
    const Features *features;
    Portrait *portraits;      /* [k + 1]; the last is of the unassigned */
    Interner brands;          /* the handles that much of the corpus addresses, and how they start */
    float *appeal;            /* [vocabulary.count]: 0 for what must not be shown, up to 1 for a plain word */
    double *counts, *holders; /* [vocabulary.count], over all rows */
    double voice_total;
    double *means, *deviations; /* fields only: of the matrix's columns */
    uint32_t **level_counts;    /* fields only: by category and level */
    Arena arena;
} Describing;

static inline Str row_text(const Describing *describing, size_t row) {
    const Str *texts = describing->input->texts;
    return texts ? texts[describing->features->row_documents[row]] : (Str){0};
}

/* voices.c */
Status voices_find(const Describing *describing, Portrait *portrait);
Status examples_choose(const Describing *describing, Portrait *portrait);

/* terms.c. `sums` is [2 * vocabulary.count] of zeros, and is left so. */
Status terms_count(const Describing *describing, double *sums, Portrait *portrait);
Status terms_survey(Describing *describing);
Status terms_rank(const Describing *describing, Portrait *portrait);

/* wording.c: candidates from the members' texts. */
Status wording_propose(const Run *run, const Describing *describing, Portrait *portrait);

/* traits.c: candidates from the members' fields. */
Status traits_survey(Describing *describing);
Status traits_propose(const Describing *describing, Portrait *portrait);

/* labels.c: fills labels[k]. */
Status labels_choose(Arena *arena, const Describing *describing, Str *labels);

/* term_table.c */
Status description_save(Arena *arena, const Describing *describing, const Str *labels, Bundle *bundle);

/* A sort key: the heaviest first, then the most frequent, and NAN last. */
uint64_t term_order(float weight, float count);
