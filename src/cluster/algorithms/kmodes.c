/* k-modes and k-prototypes (Huang 1998): minimize the sum over rows of the squared distance to their
 * prototype in the numeric fields, plus gamma for each categorical field that differs from it.
 *
 * Starts are greedy k-means++ on that cost, and prototypes move once a pass, not after every row. */
#include "../k_prototypes.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/cluster/algorithm.h"
#include "kindred/linalg/vector.h"

#include <math.h>

typedef struct {
    int64_t restarts, max_iterations;
    double tolerance, gamma;
    int init;
} Params;

enum { INIT_SPREAD, INIT_RANDOM };

/* The search ends once this many starts, and this part of `restarts`, have reached the least cost. */
enum { LEAST_AGREEING = 3, AGREEING_ONE_IN = 8 };

static const Option options[] = {
    {"restarts", OPTION_INTEGER, offsetof(Params, restarts), NULL,
     "The most starts to choose among; by default from 100 for small data down to 10 for large.", 1, 1000},
    {"max_iterations", OPTION_INTEGER, offsetof(Params, max_iterations), "100",
     "The most passes of one start.", 1, 100000},
    {"tolerance", OPTION_NUMBER, offsetof(Params, tolerance), "1e-5",
     "A start ends when a pass gains no more than this share of the cost.", 0, 1},
    {"init", OPTION_CHOICE, offsetof(Params, init), "k-means++",
     "Start from documents that are far apart, or from any that differ.",
     .choices = CHOICES("k-means++", "random")},
    {"gamma", OPTION_NUMBER, offsetof(Params, gamma), "1",
     "What one differing category costs, against the squared distance in the numeric fields.", 1e-9, 1e9},
    {0},
};

typedef struct {
    const Run *run;
    const Params *params;
    MixedTable table;
    Matrix *prototypes; /* by start */
    double *costs;
    size_t made; /* before this wave */
} Starts;

static Status run_start(void *context, Chunk chunk) {
    Starts *starts = context;
    Run run = *starts->run;
    size_t start = starts->made + chunk.index;
    run.seed = random_stream(run.seed, start).state;
    const Params *params = starts->params;
    PrototypeSearch search = {params->init == INIT_SPREAD, (size_t)params->max_iterations, params->tolerance};
    TRY(prototypes_search(&run, &starts->table, &search, &starts->prototypes[start], &starts->costs[start]));
    run_progress(&run, (double)(start + 1) / (double)params->restarts);
    return STATUS_OK;
}

/* Ends early once enough starts have come to the same least cost. They run in waves, but are counted in order
 * and any surplus is ignored, so the answer does not depend on the threads. */
static Status choose_start(Starts *starts, size_t *best) {
    size_t count = (size_t)starts->params->restarts, agreeing = 0;
    size_t enough = max_size(LEAST_AGREEING, count / AGREEING_ONE_IN);
    const double *costs = starts->costs;
    *best = 0;
    while (starts->made < count && agreeing < enough) {
        size_t threads = run_threads(starts->run);
        size_t end = min_size(starts->made + chunk_count(enough - agreeing, threads) * threads, count);
        TRY(parallel_for(starts->run, end - starts->made, 1, run_start, starts));
        for (; starts->made < end && agreeing < enough; starts->made++) {
            if (costs[starts->made] < costs[*best]) {
                *best = starts->made;
                agreeing = 0;
            }
            agreeing += costs[starts->made] == costs[*best];
        }
    }
    return STATUS_OK;
}

/* A score is 1 / (1 + the row's cost over the fit's mean cost). */
static void assign(Placement *placement, size_t rows, double mean_cost, Assignments *assignments) {
    assignments->labels = placement->labels;
    assignments->scores = placement->costs;
    for (float *score = assignments->scores; score < assignments->scores + rows; score++)
        *score = *score > 0 ? (float)(mean_cost / (mean_cost + *score)) : 1;
}

/* Rows whose squared distances are the costs between them: each category is a column for each level. */
static Status embed(Arena *arena, const MixedTable *table, Matrix *space) {
    size_t rows = table->rows.rows, width = table->rows.columns;
    float mark = sqrtf(table->gamma / 2);
    TRY(matrix_create_fixed_width(arena, rows, width, table->numbers + table->level_starts[width], space));
    for (size_t row = 0, entry = 0; row < rows; row++)
        for (size_t column = 0; column < width; column++, entry++) {
            float value = table->rows.values[entry];
            bool numeric = column < table->numbers;
            space->indices[entry] =
                (uint32_t)(numeric ? column : table->numbers + table->level_starts[column] + (size_t)value);
            space->values[entry] = numeric ? value : mark;
        }
    return STATUS_OK;
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    SCOPED(arena_free) Arena scratch = {0};
    Starts starts = {run, input->params};
    size_t rows = input->features->rows, count = (size_t)starts.params->restarts, best;
    TRY(mixed_table_create(&scratch, input->features, starts.params->gamma, &starts.table));
    TRY(ALLOC(&scratch, starts.prototypes, count));
    TRY(ALLOC(&scratch, starts.costs, count));
    for (size_t start = 0; start < count; start++)
        TRY(matrix_create(&scratch, input->k, starts.table.rows.columns, &starts.prototypes[start]));
    TRY(choose_start(&starts, &best));

    Matrix prototypes;
    Placement placement;
    TRY(matrix_copy(arena, &starts.prototypes[best], &prototypes));
    TRY(placement_create(arena, rows, &placement));
    TRY(prototypes_assign(run, &starts.table, &prototypes, &placement));
    double mean_cost = placement.total / (double)rows;
    assign(&placement, rows, mean_cost, &result->assignments);
    result->k = prototypes.rows;
    result->figures.cost = placement.total;
    if (input->features->category_count)
        TRY(embed(arena, &starts.table, &result->space));
    TRY(bundle_put_copy(&result->state, "kmodes.mean_cost", ARRAY_F64, &mean_cost, 1));
    return matrix_save(&prototypes, "kmodes.prototypes", &result->state);
}

static Status predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    MixedTable table;
    Matrix prototypes;
    Placement placement;
    const double *mean_cost;
    TRY(mixed_table_create(&scratch, features, ((const Params *)params)->gamma, &table));
    TRY(matrix_load(state, "kmodes.prototypes", &prototypes));
    TRY(BUNDLE_GET(state, "kmodes.mean_cost", mean_cost, 1));
    if (prototypes.columns != table.rows.columns)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored prototypes do not have the model's fields.");
    TRY(placement_create(arena, features->rows, &placement));
    TRY(prototypes_assign(run, &table, &prototypes, &placement));
    for (size_t row = 0; row < features->rows; row++)
        if (placement.costs[row] > FAR_IN_SPREADS * *mean_cost)
            placement.labels[row] = prototypes_nearest_double(&table, &prototypes, row);
    assign(&placement, features->rows, *mean_cost, assignments);
    return STATUS_OK;
}

static void settle(void *given, const Shape *shape) {
    Params *params = given;
    double work = (double)shape->rows * (double)shape->k * (double)(shape->columns + shape->categories);
    if (params->restarts == OPTION_UNSET)
        params->restarts = (int64_t)fmax(10, fmin(100, 2e7 / work));
}

/* The table twice over, its embedding, and the placements of the starts that run at once. */
static size_t memory(const void *given, const Shape *shape) {
    Params params = *(const Params *)given;
    settle(&params, shape);
    size_t width = shape->columns + shape->categories;
    return shape->rows * (16 * width + 400) + (size_t)params.restarts * shape->k * width * sizeof(float);
}

const Algorithm algorithm_kmodes = {
    .name = "kmodes",
    .summary = "k-modes for categorical fields, and k-prototypes when numeric ones are mixed in.",
    .sources = FLAG(SOURCE_FIELDS),
    .categorical = true,
    .k_mode = K_GIVEN,
    .criteria = FLAG(CRITERION_SILHOUETTE),
    .default_criterion = CRITERION_SILHOUETTE,
    .params = options,
    .params_size = sizeof(Params),
    .settle = settle,
    .memory = memory,
    .fit = fit,
    .predict = predict,
};
