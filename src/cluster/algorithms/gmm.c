/* Gaussian mixtures by EM (Dempster, Laird and Rubin 1977): maximize the sum over rows of the log of
 * sum_c weight_c N(row; mean_c, covariance_c).
 *
 * Each start is a k-means and a short run of EM, and only the best is run to the end (Biernacki, Celeux and
 * Govaert 2003). The floor under the variances is a share of each column's own spread, not a constant, so the
 * answer does not depend on the columns' units. */
#include "../mixture/mixture.h"
#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/metrics/information_criteria.h"

#include <math.h>

typedef struct {
    int covariance;
    int64_t restarts, max_iterations;
    double tolerance, regularization;
} Params;

enum {
    TEXT_COLUMNS = 50,       /* the default `svd`, since EM needs dense rows */
    FULL_UP_TO_COLUMNS = 64, /* a full covariance costs the square of the columns */
    MOST_FULL_COLUMNS = 2048,
    START_ITERATIONS = 15, /* of EM, before the starts are compared */
};

/* Among many starts, the careful one need not try as long. */
enum { MANY_STARTS = 4, SHORT_PATIENCE = 2 };

/* In log likelihood a row: the gain at which a start has converged, and the gap within which two agree. */
static const double START_TOLERANCE = 1e-3, SAME_OPTIMUM = 1e-4;

/* The tolerance, for each column, while searching for k on text; see settle(). */
static const double TEXT_SEARCH_TOLERANCE = 0.02;

/* A residual below this share of its mean is what floats made of zero. */
static const double ROUNDING = 1e-7;

static const Option options[] = {
    {"covariance", OPTION_CHOICE, offsetof(Params, covariance), NULL,
     "Each cluster's shape: round, stretched along the columns, or any ellipsoid. By default full up to 64 "
     "columns and diagonal beyond.",
     .choices = CHOICES("spherical", "diagonal", "full")},
    {"restarts", OPTION_INTEGER, offsetof(Params, restarts), NULL,
     "The most starts to choose among; by default from 10 for small data down to 2 for large.", 1, 1000},
    {"max_iterations", OPTION_INTEGER, offsetof(Params, max_iterations), "300",
     "The most EM steps from the best start.", 1, 100000},
    {"tolerance", OPTION_NUMBER, offsetof(Params, tolerance), NULL,
     "Stop when a step gains less log-likelihood a document; by default 1e-5 for small data and 5e-4 for "
     "large.",
     0, 1},
    {"regularization", OPTION_NUMBER, offsetof(Params, regularization), "1e-6",
     "Added to every variance, as a share of the column's variance within clusters, so that none collapses.",
     1e-12, 1000},
    {0},
};

typedef struct {
    const Params *params;
    const Matrix *matrix;
    Panels panels;
    Memberships memberships;
    double *floors;
} Problem;

static Status mixture_create(Arena *arena, Covariance covariance, size_t k, size_t columns,
                             Mixture *mixture) {
    *mixture = (Mixture){covariance, k, columns};
    TRY(ALLOC(arena, mixture->means, k * columns));
    TRY(ALLOC(arena, mixture->whiteners, k * whitener_size(covariance, columns)));
    return ALLOC(arena, mixture->log_peaks, k);
}

/* A column that is constant within clusters goes by its whole spread, and one with none by the narrowest. */
static Status set_floors(Arena *arena, Problem *problem, const float *means, const int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *matrix = problem->matrix;
    double *within, *sums, *squares, rows = (double)matrix->rows;
    TRY(ALLOC(&scratch, within, matrix->columns));
    TRY(ALLOC(&scratch, sums, matrix->columns));
    TRY(ALLOC(&scratch, squares, matrix->columns));
    TRY(ALLOC(arena, problem->floors, matrix->columns));
    for (size_t row = 0; row < matrix->rows; row++) {
        const float *values = matrix_row(matrix, row), *mean = means + labels[row] * matrix->columns;
        for (size_t column = 0; column < matrix->columns; column++) {
            double residual = values[column] - mean[column], offset = values[column] - matrix->values[column];
            within[column] += fabs(residual) > ROUNDING * fabsf(mean[column]) ? residual * residual : 0;
            sums[column] += offset;
            squares[column] += offset * offset;
        }
    }
    double *floors = problem->floors, least = 1;
    for (size_t column = 0; column < matrix->columns; column++) {
        double whole = squares[column] - sums[column] * sums[column] / rows;
        floors[column] = (within[column] > 0 ? within[column] : whole) / rows;
        least = floors[column] > 0 ? fmin(least, floors[column]) : least;
    }
    for (size_t column = 0; column < matrix->columns; column++)
        floors[column] = problem->params->regularization * fmax(floors[column], least);
    return STATUS_OK;
}

/* The first start is a careful k-means. The others are quick ones, which differ more from each other. */
static Status start(const Run *run, Arena *arena, Problem *problem, size_t index, Mixture *mixture) {
    SCOPED(arena_free) Arena scratch = {0};
    Run seeded = run_stage(run, NULL, 0, 0);
    seeded.seed = random_stream(run->seed, index).state;
    seeded.warnings = NULL;
    KmeansParams params = index == 0 ? kmeans_defaults() : kmeans_quick();
    params.restarts = 1;
    if (index == 0 && problem->params->restarts >= MANY_STARTS)
        params.patience = SHORT_PATIENCE;
    Kmeans kmeans;
    TRY(kmeans_fit(&seeded, &scratch, problem->matrix, mixture->k, false, &params, &kmeans));
    for (size_t component = 0; component < mixture->k; component++)
        centers_get(&kmeans.centers, component, mixture->means + component * mixture->columns);
    if (index == 0)
        TRY(set_floors(arena, problem, mixture->means, kmeans.labels));
    Panels *weights = &problem->memberships.weights;
    memset(weights->values, 0, round_up_to_lanes(weights->rows) * mixture->k * sizeof(float));
    for (size_t row = 0; row < weights->rows; row++)
        panels_row(weights, row)[kmeans.labels[row] * LANE_COUNT] = 1;
    return STATUS_OK;
}

/* From the memberships, which end as those of the mixture. */
static Status iterate(const Run *run, Problem *problem, size_t steps, double tolerance, Mixture *mixture,
                      bool *converged) {
    Memberships *memberships = &problem->memberships;
    *converged = false;
    for (size_t step = 0; step < steps && !*converged; step++) {
        double before = memberships->log_likelihood;
        TRY(mixture_maximize(run, problem->matrix, &memberships->weights, problem->floors, mixture));
        TRY(mixture_expect(run, mixture, &problem->panels, memberships));
        *converged = memberships->log_likelihood - before <= tolerance * (double)problem->matrix->rows;
        run_progress(run, (double)(step + 1) / (double)steps);
    }
    return STATUS_OK;
}

/* If the first half of the starts all converge to one optimum, the others are not made. */
static Status choose_start(const Run *run, Arena *arena, Problem *problem, Mixture *best) {
    const Params *params = problem->params;
    Mixture tried;
    TRY(mixture_create(arena, best->covariance, best->k, best->columns, &tried));
    size_t steps = min_size(START_ITERATIONS, (size_t)params->max_iterations),
           count = (size_t)params->restarts;
    double most = -INFINITY, least = INFINITY, close = SAME_OPTIMUM * (double)problem->matrix->rows;
    for (size_t index = 0; index < count; index++) {
        if (index == max_size(2, count / 2) && most - least <= close)
            break;
        Run part = run_stage(run, NULL, (double)index / (double)count, (double)(index + 1) / (double)count);
        bool converged;
        TRY(start(&part, arena, problem, index, &tried));
        problem->memberships.log_likelihood = -INFINITY;
        TRY(iterate(&part, problem, steps, fmax(params->tolerance, START_TOLERANCE), &tried, &converged));
        double reached = problem->memberships.log_likelihood;
        least = converged ? fmin(least, reached) : -INFINITY;
        if (reached > most) {
            most = reached;
            Mixture beaten = *best;
            *best = tried;
            tried = beaten;
        }
    }
    return STATUS_OK;
}

static Status search(const Run *run, Arena *arena, Problem *problem, Mixture *best) {
    const Params *params = problem->params;
    Run starts = run_stage(run, NULL, 0, 0.5), rest = run_stage(run, NULL, 0.5, 1);
    bool converged;
    TRY(choose_start(&starts, arena, problem, best));
    TRY(mixture_expect(run, best, &problem->panels, &problem->memberships));
    TRY(iterate(&rest, problem, (size_t)params->max_iterations, params->tolerance, best, &converged));
    if (!converged)
        run_warn(run, "The mixture was still improving when it stopped. Raise params.max_iterations.");
    return STATUS_OK;
}

/* A score is the row's weight in its cluster over 1 + its squared Mahalanobis distance a column. */
static Status assign(Arena *arena, const Mixture *mixture, const Memberships *memberships,
                     Assignments *assignments) {
    size_t rows = memberships->weights.rows;
    TRY(ALLOC(arena, assignments->labels, rows));
    TRY(ALLOC(arena, assignments->scores, rows));
    TRY(ALLOC(arena, assignments->weights, rows * mixture->k));
    for (size_t row = 0; row < rows; row++) {
        const float *source = panels_row(&memberships->weights, row);
        float *weights = assignments->weights + row * mixture->k;
        size_t best = 0;
        for (size_t component = 0; component < mixture->k; component++) {
            weights[component] = source[component * LANE_COUNT];
            best = weights[component] > weights[best] ? component : best;
        }
        float squared = 2 * (mixture->log_peaks[best] - memberships->peaks[row]);
        assignments->labels[row] = (int32_t)best;
        assignments->scores[row] = weights[best] / (1 + fmaxf(squared, 0) / (float)mixture->columns);
    }
    return STATUS_OK;
}

static void set_figures(const Mixture *mixture, size_t rows, double log_likelihood, Figures *figures) {
    double columns = (double)mixture->columns, parameters = -1;
    double shapes[] = {[COVARIANCE_SPHERICAL] = 1,
                       [COVARIANCE_DIAGONAL] = columns,
                       [COVARIANCE_FULL] = columns * (columns + 1) / 2};
    for (size_t component = 0; component < mixture->k; component++)
        if (isfinite(mixture->log_peaks[component]))
            parameters += 1 + columns + shapes[mixture->covariance];
    figures->log_likelihood = log_likelihood;
    figures->bic = criterion_bic(-2 * log_likelihood, parameters, rows);
    figures->aicc = criterion_aicc(-2 * log_likelihood, parameters, rows);
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *matrix = &input->features->matrix;
    Problem problem = {input->params, matrix};
    Mixture mixture;
    size_t k = result->k = input->k;
    TRY(panels_create(&scratch, matrix, NULL, matrix->rows, 0, &problem.panels));
    TRY(memberships_create(&scratch, matrix->rows, k, &problem.memberships));
    TRY(mixture_create(arena, problem.params->covariance, k, matrix->columns, &mixture));
    TRY(search(run, arena, &problem, &mixture));
    TRY(assign(arena, &mixture, &problem.memberships, &result->assignments));
    set_figures(&mixture, matrix->rows, problem.memberships.log_likelihood, &result->figures);

    Bundle *state = &result->state;
    TRY(bundle_put_size(state, "gmm.k", k));
    TRY(BUNDLE_PUT(state, "gmm.means", mixture.means, k * matrix->columns));
    TRY(BUNDLE_PUT(state, "gmm.log_peaks", mixture.log_peaks, k));
    return BUNDLE_PUT(state, "gmm.whiteners", mixture.whiteners,
                      k * whitener_size(mixture.covariance, matrix->columns));
}

static Status predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *matrix = &features->matrix;
    Mixture mixture = {((const Params *)params)->covariance, .columns = matrix->columns};
    TRY(bundle_get_size(state, "gmm.k", &mixture.k));
    TRY(BUNDLE_GET(state, "gmm.means", mixture.means, mixture.k * matrix->columns));
    TRY(BUNDLE_GET(state, "gmm.log_peaks", mixture.log_peaks, mixture.k));
    TRY(BUNDLE_GET(state, "gmm.whiteners", mixture.whiteners,
                   mixture.k * whitener_size(mixture.covariance, matrix->columns)));
    Panels panels;
    Memberships memberships;
    TRY(panels_create(&scratch, matrix, NULL, matrix->rows, 0, &panels));
    TRY(memberships_create(&scratch, matrix->rows, mixture.k, &memberships));
    TRY(mixture_expect(run, &mixture, &panels, &memberships));
    return assign(arena, &mixture, &memberships, assignments);
}

static void prefer_features(FeatureOptions *features) {
    if (source_is_terms(features->source) && features->svd == OPTION_UNSET)
        features->svd = TEXT_COLUMNS;
}

static Status check(const void *params, const Shape *shape, UNUSED size_t memory_budget) {
    if (shape->sparse)
        return FAIL_FIELD(
            STATUS_INVALID, "sparse_features", "features.svd",
            "gmm needs dense features, not %zu sparse columns. Set features.svd, to %d for example.",
            shape->columns, TEXT_COLUMNS);
    if (((const Params *)params)->covariance == COVARIANCE_FULL && shape->columns > MOST_FULL_COLUMNS)
        return FAIL_FIELD(STATUS_TOO_LARGE, "too_many_columns", "params.covariance",
                          "Full covariances take at most %d columns, not %zu. Use diagonal, or features.svd.",
                          MOST_FULL_COLUMNS, shape->columns);
    return STATUS_OK;
}

static Covariance covariance_for(const Params *params, const Shape *shape) {
    if (params->covariance != OPTION_UNSET)
        return params->covariance;
    return shape->columns <= FULL_UP_TO_COLUMNS ? COVARIANCE_FULL : COVARIANCE_DIAGONAL;
}

/* Small problems are cheap to solve thoroughly, and have more local optima. Text is not Gaussian: its
 * likelihood creeps up for a hundred steps while the clusters get no better, which a search cannot afford. */
static void settle(void *given, const Shape *shape) {
    /* In multiplications: what a row and a component cost beyond the whitener, and a step that is cheap. */
    enum { PAIR_OVERHEAD = 100, SMALL_WORK = 4000000 };
    Params *params = given;
    params->covariance = covariance_for(params, shape);
    size_t work =
        shape->rows * shape->k * (whitener_size(params->covariance, shape->columns) + PAIR_OVERHEAD);
    size_t restarts = max_size(2, (size_t)10 * SMALL_WORK / max_size(work, SMALL_WORK));
    double tolerance = work <= (size_t)4 * SMALL_WORK ? 1e-5 : 5e-4;
    if (shape->searching && source_is_terms(shape->source)) {
        restarts = 1;
        tolerance = fmin(TEXT_SEARCH_TOLERANCE * (double)shape->columns, 1);
    }
    if (params->restarts == OPTION_UNSET)
        params->restarts = (int64_t)restarts;
    if (isnan(params->tolerance))
        params->tolerance = tolerance;
}

static size_t memory(const void *params, const Shape *shape) {
    KmeansParams careful = kmeans_defaults();
    size_t whitener = whitener_size(covariance_for(params, shape), shape->columns);
    size_t floats =
        shape->rows * (shape->columns + 2 * shape->k + 3) + 4 * shape->k * (whitener + shape->columns);
    return floats * sizeof(float) + kmeans_memory(&careful, shape);
}

const Algorithm algorithm_gmm = {
    .name = "gmm",
    .summary = "A mixture of Gaussians: clusters of different sizes and stretches, with soft memberships.",
    .sources = EVERY_SOURCE,
    .k_mode = K_GIVEN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_BIC,
    .params = options,
    .params_size = sizeof(Params),
    .prefer_features = prefer_features,
    .check = check,
    .settle = settle,
    .memory = memory,
    .fit = fit,
    .predict = predict,
};
