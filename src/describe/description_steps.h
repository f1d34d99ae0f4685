/* The steps of description_make(). */
#pragma once

#include "kindred/base/sort.h"
#include "kindred/describe/description.h"

enum { LABEL_WORDS = 5, LABEL_PARTS = 3, LABEL_CANDIDATES = 80 };

/* Between the parts of a label. */
#define LABEL_JOINT ", "

typedef struct {
    Str text;
    double merit;                  /* 1 is the worth of filing all the members rightly */
    double merit_alone;            /* added if it is the whole label */
    uint32_t columns[LABEL_WORDS]; /* of its words that are terms */
    size_t column_count, words;
    float reach;     /* the share of the cluster that holds its most distinctive term */
    unsigned former; /* a bit for each part of the cluster's former label that it is */
} LabelCandidate;

/* A member that stands for a share of its cluster. */
typedef struct {
    uint32_t row;
    float share;
} Delegate;

/* What is known of one cluster. One thread works on it at a time. */
typedef struct {
    Arena arena;
    const uint32_t *rows;
    size_t size;
    float *member_weights; /* [size]: how much each member counts; 0 for a copy */
    double total_weight;
    float *label_weights; /* [size]: the same for a label, where an original speaks for its copies too */

    size_t term_count; /* of the next four, which are in column order */
    uint32_t *columns;
    float *counts;
    float *holders;     /* the total weight of the members that hold the term */
    float *distinctive; /* NAN for a term that is not to be shown */

    uint32_t *ranking; /* places in those arrays, most distinctive first */
    size_t ranked;

    uint32_t examples[DESCRIPTION_EXAMPLES];
    size_t example_count;
    LabelCandidate *candidates; /* up to LABEL_CANDIDATES, best first */
    size_t candidate_count;
} ClusterProfile;

/* A handle that much of the corpus addresses. */
typedef struct {
    Str name;
    float share; /* of the texts */
} BrandHandle;

typedef struct {
    const DescriptionInput *input;
    const Features *features;
    ClusterProfile *profiles; /* [k + 1]; the last is of the unassigned */
    BrandHandle *handles;
    size_t handle_count;
    Interner brands;          /* those in lower case, and how they start */
    Interner stems;           /* text only: the vocabulary's, numbered by column */
    float *display_weight;    /* [vocabulary.count]: 0 for what must not be shown, up to 1 for a plain word */
    double *counts, *holders; /* [vocabulary.count], over all rows */
    double total_weight;
    double *means, *deviations; /* fields only: of the matrix's columns */
    uint32_t **level_counts;    /* fields only: by category and level */
    Arena arena;
} CorpusProfile;

static inline Str row_text(const CorpusProfile *corpus, size_t row) {
    const Str *texts = corpus->input->texts;
    return texts ? texts[corpus->features->row_documents[row]] : (Str){0};
}

static inline Str former_label(const CorpusProfile *corpus, const ClusterProfile *profile) {
    const Str *labels = corpus->input->former_labels;
    return labels ? labels[profile - corpus->profiles] : (Str){0};
}

static inline bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

static inline char to_lower(char letter) {
    return (char)(is_capital(letter) ? letter | 0x20 : letter);
}

static inline Str without_hash(Str term) {
    return term.length > 1 && term.data[0] == '#' ? (Str){term.data + 1, term.length - 1} : term;
}

/* member_weights.c. The second fills up to delegates[wanted], and returns how many. */
Status members_weigh(const CorpusProfile *corpus, ClusterProfile *profile);
size_t delegates_choose(const ClusterProfile *profile, size_t wanted, Delegate *delegates);

/* examples.c */
Status examples_choose(const CorpusProfile *corpus, ClusterProfile *profile);

/* brands.c. The first sets the corpus's `handles` and `brands`. */
Status brands_find(CorpusProfile *corpus);
bool is_brand(const CorpusProfile *corpus, Str term);

/* distinctive_terms.c. `sums` is [2 * vocabulary.count] of zeros, and is left so. */
Status terms_count(const CorpusProfile *corpus, double *sums, ClusterProfile *profile);
Status terms_survey(CorpusProfile *corpus);
Status terms_rank(const CorpusProfile *corpus, ClusterProfile *profile);

/* Of the cluster's term at `place`, if the share `inside` of its members hold it. */
float term_distinctiveness(const CorpusProfile *corpus, const ClusterProfile *profile, size_t place,
                           double inside);

/* The share of all the other rows that hold that term. */
double term_share_outside(const CorpusProfile *corpus, const ClusterProfile *profile, size_t place);

/* label_phrases.c: candidates from the members' texts, or else from their top terms. */
Status phrase_labels_propose(const Run *run, const CorpusProfile *corpus, ClusterProfile *profile);
void term_labels_propose(const CorpusProfile *corpus, ClusterProfile *profile);

/* label_contest.c: turns every cluster's phrases into its labels, alone or joined. */
Status labels_compete(const Run *run, const CorpusProfile *corpus);

/* label_options.c: returns how many parts. */
size_t label_split(Str label, Str parts[LABEL_PARTS]);

/* field_labels.c: candidates from the members' fields. */
Status field_labels_survey(CorpusProfile *corpus);
Status field_labels_propose(const CorpusProfile *corpus, ClusterProfile *profile);

/* label_choice.c: fills labels[k]. */
Status labels_choose(Arena *arena, const CorpusProfile *corpus, Str *labels);

struct TermTable {
    Matrix counts;      /* sparse [k][terms] */
    float *distinctive; /* one an entry */
    Str *stems, *terms;
    float *idf, *totals;
    double grand_total;
    float *probabilities; /* [k][terms], or NULL */
};

/* storage.c */
Status description_save(Arena *arena, const CorpusProfile *corpus, const Str *labels, Bundle *bundle);

/* term_rankings.c: a sort key: the heaviest first, then the most frequent, and NAN last. */
uint64_t term_order(float weight, float count);

/* umap_layout.c: fills points[graph->rows][2] from a graph of nearest neighbours. `labels` are below k or
 * negative. */
Status umap_layout(const Run *run, const Matrix *graph, const int32_t *labels, size_t k, Matrix *points);
