/* The parameters of k-means, and how hard it works when they are left to it. */
#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

#include <math.h>

/* The sample that is searched has this many rows a cluster, and at least one of the other two. */
enum { ROWS_PER_CLUSTER = 100, LEAST_DENSE_SEARCH = 16384, LEAST_SPARSE_SEARCH = 32768 };

/* Least effort searches a small sample, since a search takes many passes, and then converges on one that is
 * large enough to place the centres well. */
enum { BRIEF_ROWS_PER_CLUSTER = 25, LEAST_BRIEF_SEARCH = 2048, BRIEF_GROWTH = 8 };
static const double BRIEF_TOLERANCE = 3e-4;

/* One start in so many, and at least the best two, go on to have their centres relocated. */
enum { LEAST_FINALISTS = 2, STARTS_A_FINALIST = 5 };

/* Multiplications in one pass, summed over restarts, that are too few to notice; and the same for starts that
 * relocate centres, which takes a hundred passes. */
static const double SMALL_WORK = 3e7, TINY_WORK = 1e5;

/* Late passes over narrow rows and few clusters skip nearly all the rows, so more can be afforded. */
static const double TOLERANCE = 5e-5, NARROW_TOLERANCE = 3e-6;
enum { FEW_CLUSTERS = 128 };

const Option kmeans_options[] = {
    {"effort", OPTION_CHOICE, offsetof(KmeansParams, effort), "normal",
     "With least, one short start is made, and the centres of large dense data are fitted to a sample.",
     .choices = CHOICES("normal", "least")},
    {"restarts", OPTION_INTEGER, offsetof(KmeansParams, restarts), NULL,
     "Independent starts, of which the best is kept. By default 10 for small data, falling to 1 for large.",
     1, 1000},
    {"max_iterations", OPTION_INTEGER, offsetof(KmeansParams, max_iterations), "300",
     "The most passes over the documents each time that the clusters are left to settle.", 1, 100000},
    {"tolerance", OPTION_NUMBER, offsetof(KmeansParams, tolerance), NULL,
     "Stop when a pass gains less than this share of the objective. By default 0 for small data, else "
     "0.000003 to 0.00005.",
     0, 1},
    {"init", OPTION_CHOICE, offsetof(KmeansParams, init), NULL,
     "How a start is made. By default k-means++ for dense data and a random partition for sparse.",
     .choices = CHOICES("k-means++", "random", "partition")},
    {"patience", OPTION_INTEGER, offsetof(KmeansParams, patience), NULL,
     "Failed tries in a row at relocating centres before a start ends; 0 makes none. By default 2 to 10.", 0,
     1000},
    {0},
};

KmeansParams kmeans_defaults(void) {
    return (KmeansParams){OPTION_UNSET, 300, NAN, OPTION_UNSET, OPTION_UNSET};
}

KmeansParams kmeans_quick(void) {
    return (KmeansParams){.restarts = 1, .max_iterations = 20, .tolerance = 1e-3, .init = OPTION_UNSET};
}

/* A sample that is over half of the rows saves too little. */
static size_t sample_size(size_t rows, size_t enough) {
    return rows < 2 * enough ? rows : enough;
}

size_t kmeans_search_rows(const KmeansParams *params, const Shape *shape) {
    if (params->effort == KMEANS_EFFORT_LEAST && !shape->sparse)
        return sample_size(shape->rows, max_size(BRIEF_ROWS_PER_CLUSTER * shape->k, LEAST_BRIEF_SEARCH));
    size_t least = shape->sparse ? LEAST_SPARSE_SEARCH : LEAST_DENSE_SEARCH;
    return sample_size(shape->rows, max_size(ROWS_PER_CLUSTER * shape->k, least));
}

size_t kmeans_fitted_rows(const KmeansParams *params, const Shape *shape) {
    if (params->effort != KMEANS_EFFORT_LEAST || shape->sparse)
        return shape->rows;
    return sample_size(shape->rows, BRIEF_GROWTH * kmeans_search_rows(params, shape));
}

static int64_t clamp(double value, double low, double high) {
    return (int64_t)fmin(fmax(value, low), high);
}

static double pass_work(size_t rows, const Shape *shape) {
    double row_length = (double)shape->stored / (double)max_size(shape->rows, 1);
    return fmax((double)rows * (row_length + 8) * (double)round_up_to_lanes(shape->k + 1), 1);
}

size_t kmeans_finalists(size_t starts, const Shape *shape) {
    size_t least = max_size(LEAST_FINALISTS, starts / STARTS_A_FINALIST);
    return max_size(least, (size_t)(TINY_WORK / pass_work(shape->rows, shape)));
}

/* With no patience at all, far rows that a sample missed would get no centre. */
static void fill_for_least_effort(KmeansParams *params) {
    if (params->restarts == OPTION_UNSET)
        params->restarts = 1;
    if (params->patience == OPTION_UNSET)
        params->patience = 1;
    if (isnan(params->tolerance))
        params->tolerance = BRIEF_TOLERANCE;
}

void kmeans_fill_defaults(void *values, const Shape *shape) {
    KmeansParams *params = values;
    if (params->effort == KMEANS_EFFORT_LEAST)
        fill_for_least_effort(params);
    size_t searched = kmeans_search_rows(params, shape);
    double affordable = SMALL_WORK / pass_work(searched, shape);
    if (params->restarts == OPTION_UNSET)
        params->restarts = clamp(affordable / 2, 1, 10);
    if (params->patience == OPTION_UNSET)
        params->patience = clamp(fmin(6 * affordable, (double)shape->k), 2, 10);
    bool narrow = !shape->sparse && shape->columns < CENTERS_WIDE_FROM && shape->k <= FEW_CLUSTERS;
    if (isnan(params->tolerance))
        params->tolerance = affordable >= 4 && searched == shape->rows ? 0
                            : narrow                                   ? NARROW_TOLERANCE
                                                                       : TOLERANCE;
    if (params->init == OPTION_UNSET)
        params->init = shape->sparse ? KMEANS_INIT_PARTITION : KMEANS_INIT_SPREAD;
}

size_t kmeans_memory(const void *params, const Shape *shape) {
    /* Sparse: the tables of two levels and of the answer. Dense: those, their panels, the sums, and the
     * snapshots. */
    size_t tables = (shape->sparse ? 3 : 20) * round_up_to_lanes(shape->k) * shape->columns * sizeof(float);
    /* The samples are a sixth of the rows, a sixth of that, and so on, and the last may be larger. */
    size_t searched = kmeans_search_rows(params, shape), fitted = kmeans_fitted_rows(params, shape);
    size_t sampled = (searched < fitted ? fitted / 5 + searched : 0) + (fitted < shape->rows ? fitted : 0);
    size_t copies = sampled * shape_row_bytes(shape);
    return tables + copies + 64 * shape->rows;
}
