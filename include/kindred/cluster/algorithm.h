/* The contract of a clustering algorithm.
 *
 * Each is one file in src/cluster/algorithms/, NAME.c, exporting `const Algorithm algorithm_NAME`; the
 * build makes the registry from that folder. An algorithm numbers its clusters as it likes and may leave
 * some empty: callers go through clustering.h, which drops those and numbers the rest by size. */
#pragma once

#include "kindred/cluster/guides.h"
#include "kindred/features/features.h"

enum { CLUSTER_NONE = -1 };

typedef enum {
    CRITERION_SILHOUETTE,
    CRITERION_BIC,
    CRITERION_AICC,
    CRITERION_BAYES_FACTOR,
} Criterion;

#define FLAG(enumerator) (1U << (enumerator))

enum {
    EVERY_SOURCE = FLAG(SOURCE_TEXT) | FLAG(SOURCE_COUNTS) | FLAG(SOURCE_VECTOR) | FLAG(SOURCE_FIELDS),
    GEOMETRIC_CRITERIA = FLAG(CRITERION_SILHOUETTE) | FLAG(CRITERION_BIC) | FLAG(CRITERION_AICC),
};

/* How good a fit is. What is not known, or does not apply, is NAN. */
typedef struct {
    double within_ss, between_ss_ratio;
    double silhouette;
    double bic, aicc;
    double log_likelihood;
    double log_bayes_factor, dispersion;
    double cost;  /* k-modes' objective */
    double merit; /* what `k: "auto"` went by, if not a criterion; higher is better */
} Figures;

/* One k that was tried. */
typedef struct {
    size_t k;
    Figures figures;
    size_t cluster_count; /* of the next two, which may be NULL; largest cluster first */
    uint32_t *sizes;
    float *silhouettes; /* [cluster_count][SILHOUETTE_PROFILE_SIZE]: mean, then least, quartiles, greatest */
} Trial;

enum { SILHOUETTE_PROFILE_SIZE = 6 };

/* A hierarchy over rows, or over small groups of them. */
typedef struct {
    size_t leaves;        /* 0 when there is none */
    double *merges;       /* [leaves - 1][4]: SciPy's linkage matrix */
    uint32_t *row_leaves; /* [rows] */
} Tree;

/* What a fit or a prediction says of each row of a Features. */
typedef struct {
    int32_t *labels;  /* [rows], below k or CLUSTER_NONE */
    uint8_t *reasons; /* [rows] for those with CLUSTER_NONE; may be NULL if there are none */
    float *scores;    /* [rows], 0 to 1, higher for a more typical member */
    float *weights;   /* [rows][k] for mixtures, else NULL */
} Assignments;

/* Arrives zeroed, with every figure NAN and `state` ready. All but k, labels and scores are optional. */
typedef struct {
    size_t k;
    Assignments assignments;
    Figures figures;           /* those that the algorithm knows; the geometric ones are filled in for it */
    Matrix space;              /* the space that was clustered, if it is not the features' matrix ... */
    uint32_t *space_rows;      /* ... and, if it holds only a sample, the row that each of its rows is */
    float *term_probabilities; /* [k][vocabulary.count] */
    Str *names;                /* [k], where clusters come with names */
    bool *given; /* [k], where the user gave some: those stay even if empty, and alone have names */
    Tree tree;
    Trial *trials; /* from an algorithm that picked its own k */
    size_t trial_count;
    Bundle state; /* all that `predict` needs; it is stored */
} Fit;

typedef struct {
    const Features *features;
    size_t k;             /* 0 asks an algorithm with K_OWN or K_NONE to pick; may exceed the distinct rows */
    const void *params;   /* filled from the algorithm's table, and settled */
    const Column *groups; /* the column that `group_field` names, with codes by row */
    const Tree *tree;     /* from this sweep's fit of the largest k, which outlives this one; or NULL */
    const Guides *guides; /* for an algorithm that `takes_themes`; NULL if none were given */
} FitInput;

/* The size of a job: estimated before it is queued, exact once the features are made. */
typedef struct {
    FeatureSource source;
    size_t rows, columns, stored;
    bool sparse;
    size_t categories;
    size_t k;       /* the largest to be tried */
    bool searching; /* `k: "auto"` is to make many fits; set for `settle` */
    size_t given;   /* themes; set for `check` and `memory` */
} Shape;

Shape matrix_shape(const Matrix *matrix, size_t k);

/* What a copy of an average row takes. */
size_t shape_row_bytes(const Shape *shape);

typedef enum {
    K_GIVEN, /* fits one k; a list, or "auto", is a fit for each and a criterion */
    K_OWN,   /* the same, but answers "auto" by itself */
    K_NONE,  /* takes no k */
} KMode;

typedef struct {
    const char *name;
    const char *summary;
    unsigned sources;     /* FLAGs of FeatureSource */
    bool categorical;     /* takes categorical fields as well as numeric ones */
    bool prefers_meaning; /* uses a loaded encoder unless told not to */
    bool angular;         /* compares rows by angle, so its geometry is measured on unit rows */
    bool hierarchical;    /* a sweep fits the largest k first, and hands its tree to the other fits */
    bool takes_themes;    /* follows `params.themes` and `params.discover` */
    KMode k_mode;
    unsigned criteria; /* FLAGs of Criterion */
    Criterion default_criterion;
    const Option *params;
    size_t params_size;

    /* Optional: sets the feature options that it likes best, among those still unset. `source` is set. */
    void (*prefer_features)(FeatureOptions *options);

    /* Optional: the categorical field to pass as `groups`. */
    const char *(*group_field)(const void *params);

    /* Optional: the most clusters that its parameters let `k: "auto"` choose. */
    size_t (*most_k)(const void *params);

    /* Optional: refuses what cannot work, before queueing and again with the exact shape. */
    Status (*check)(const void *params, const Shape *shape, size_t memory_budget);

    /* Optional: fills in unset parameters from the exact shape. */
    void (*settle)(void *params, const Shape *shape);

    /* Peak bytes of `fit`, beyond the features. */
    size_t (*memory)(const void *params, const Shape *shape);

    Status (*fit)(const Run *run, Arena *arena, const FitInput *input, Fit *fit);

    /* In the fit's own numbering. A row's answer does not depend on the other rows. */
    Status (*predict)(const Run *run, Arena *arena, const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments);
} Algorithm;

/* Sorted by name; ends with NULL. */
extern const Algorithm *const algorithms[];

/* Fails with the names that would be right. */
Status algorithm_find(const char *name, const Algorithm **algorithm);
