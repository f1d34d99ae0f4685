#include "k_prototypes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* Operations on vectors that one chunk should take. */
enum { CHUNK_WORK = 50000 };

/* Codes are kept as floats, which hold whole numbers exactly up to this. */
enum { MOST_LEVELS = 1 << 24 };

Status mixed_table_create(Arena *arena, const Features *features, double gamma, MixedTable *table) {
    size_t numbers = features->matrix.columns;
    *table = (MixedTable){.numbers = numbers, .gamma = (float)gamma};
    TRY(ALLOC(arena, table->level_starts, numbers + features->category_count + 1));
    for (size_t i = 0; i < features->category_count; i++) {
        const Column *category = &features->categories[i];
        if (category->level_count > MOST_LEVELS)
            return FAIL_FIELD(
                STATUS_TOO_LARGE, "too_many_levels", "features.fields",
                "The field %s has %zu different values, and at most %d are taken. Leave it out.",
                category->name, category->level_count, MOST_LEVELS);
        table->level_starts[numbers + i + 1] = table->level_starts[numbers + i] + category->level_count;
    }
    TRY(matrix_create(arena, features->rows, numbers + features->category_count, &table->rows));
    for (size_t row = 0; row < features->rows; row++) {
        float *values = matrix_row(&table->rows, row);
        for (size_t column = 0; column < numbers; column++)
            values[column] = matrix_row(&features->matrix, row)[column];
        for (size_t i = 0; i < features->category_count; i++)
            values[numbers + i] = (float)features->categories[i].codes[row];
    }
    return panels_create(arena, &table->rows, NULL, features->rows, 0, &table->panels);
}

Status placement_create(Arena *arena, size_t rows, Placement *placement) {
    TRY(ALLOC(arena, placement->labels, round_up_to_lanes(rows)));
    return ALLOC(arena, placement->costs, round_up_to_lanes(rows));
}

typedef struct {
    const MixedTable *table;
    const Matrix *prototypes;
    const float *ceilings; /* by row, or NULL: what each pays at most */
    Placement *placement;
    double *totals; /* by chunk */
} Placing;

KERNEL_INLINE void try_prototype(const MixedTable *table, const float *panel, const float *prototype,
                                 int32_t label, float *costs, int32_t *labels) {
    float squared[LANE_COUNT], gamma = table->gamma;
    int32_t mismatches[LANE_COUNT] = {0};
    panel_squared_distances(panel, prototype, table->numbers, squared);
    for (size_t column = table->numbers; column < table->rows.columns; column++) {
        float code = prototype[column];
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++)
            mismatches[i] += panel[column * LANE_COUNT + i] != code;
    }
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++) {
        float cost = squared[i] + gamma * (float)mismatches[i];
        labels[i] = cost < costs[i] ? label : labels[i];
        costs[i] = cost < costs[i] ? cost : costs[i];
    }
}

KERNEL static Status place_panels(void *context, Chunk chunk) {
    const Placing *placing = context;
    const MixedTable *table = placing->table;
    double totals[LANE_COUNT] = {0}, total = 0;
    for (size_t first = chunk.begin * LANE_COUNT; first < chunk.end * LANE_COUNT; first += LANE_COUNT) {
        float costs[LANE_COUNT];
        int32_t labels[LANE_COUNT] = {0};
        for (size_t i = 0; i < LANE_COUNT; i++)
            costs[i] = placing->ceilings ? placing->ceilings[first + i] : INFINITY;
        const float *panel = panels_row(&table->panels, first);
        for (size_t label = 0; label < placing->prototypes->rows; label++)
            try_prototype(table, panel, matrix_row(placing->prototypes, label), (int32_t)label, costs,
                          labels);
        memcpy(placing->placement->costs + first, costs, sizeof costs);
        memcpy(placing->placement->labels + first, labels, sizeof labels);
        for (size_t i = 0; i < min_size(LANE_COUNT, table->rows.rows - first); i++)
            totals[i] += costs[i];
    }
    for (size_t i = 0; i < LANE_COUNT; i++)
        total += totals[i];
    placing->totals[chunk.index] = total;
    return STATUS_OK;
}

static Status place(const Run *run, Placing placing) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t panels = panel_count(placing.table->rows.rows);
    size_t chunk_size = chunk_count(CHUNK_WORK, placing.prototypes->rows * placing.prototypes->columns + 1);
    TRY(ALLOC(&scratch, placing.totals, chunk_count(panels, chunk_size)));
    TRY(parallel_for(run, panels, chunk_size, place_panels, &placing));
    placing.placement->total = 0;
    for (size_t chunk = 0; chunk < chunk_count(panels, chunk_size); chunk++)
        placing.placement->total += placing.totals[chunk];
    return STATUS_OK;
}

Status prototypes_assign(const Run *run, const MixedTable *table, const Matrix *prototypes,
                         Placement *placement) {
    return place(run, (Placing){table, prototypes, NULL, placement});
}

int32_t prototypes_nearest_double(const MixedTable *table, const Matrix *prototypes, size_t row) {
    const float *values = matrix_row(&table->rows, row);
    size_t best = 0;
    for (size_t label = 1; label < prototypes->rows; label++) {
        const float *a = matrix_row(prototypes, label), *b = matrix_row(prototypes, best);
        double excess = 0;
        for (size_t i = 0; i < prototypes->columns; i++)
            excess += i < table->numbers ? difference_of_squares(values[i], a[i], b[i])
                                         : (double)table->gamma * ((values[i] != a[i]) - (values[i] != b[i]));
        best = excess < 0 ? label : best;
    }
    return (int32_t)best;
}

/* A row, with a chance in proportion to its cost. Whole blocks are skipped by their sums. */
KERNEL static size_t draw_by_cost(Random *random, const Placement *placement, size_t rows) {
    enum { BLOCK = 256 };
    double left = random_uniform(random) * placement->total;
    size_t row = 0, drawn = 0;
    for (; row + BLOCK < rows; row += BLOCK) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = row; i < row + BLOCK; i++)
            sum += placement->costs[i];
        if (sum > left)
            break;
        left -= sum;
    }
    for (; row < rows && left >= 0; row++) {
        drawn = placement->costs[row] > 0 ? row : drawn;
        left -= placement->costs[row];
    }
    return drawn;
}

/* Any row that is not yet a prototype; there must be one. */
static size_t draw_evenly(Random *random, const Placement *placement, size_t rows) {
    size_t row = random_below(random, rows);
    while (placement->costs[row] == 0)
        row = (row + 1) % rows;
    return row;
}

static void exchange(Placement *a, Placement *b) {
    Placement held = *a;
    *a = *b;
    *b = held;
}

/* If `spread`, greedy k-means++: each prototype is the best of a few rows drawn by their cost so far. */
static Status seed(const Run *run, const MixedTable *table, bool spread, Matrix *prototypes) {
    SCOPED(arena_free) Arena scratch = {0};
    Random random = random_stream(run->seed, 0);
    size_t rows = table->rows.rows, columns = table->rows.columns, k = prototypes->rows;
    size_t draws = spread ? 2 + (size_t)log((double)k) : 1;
    Placement current = {0}, best = {0}, tried = {0};
    TRY(placement_create(&scratch, rows, &current));
    TRY(placement_create(&scratch, rows, &best));
    TRY(placement_create(&scratch, rows, &tried));
    for (prototypes->rows = 0; prototypes->rows < k; prototypes->rows++) {
        bool first = prototypes->rows == 0;
        if (!first && current.total == 0)
            break;
        for (size_t draw = 0; draw < (first ? 1 : draws); draw++) {
            size_t row = first ? random_below(&random, rows)
                               : (spread ? draw_by_cost : draw_evenly)(&random, &current, rows);
            Matrix candidate = {1, columns, matrix_row(&table->rows, row)};
            TRY(place(run, (Placing){table, &candidate, first ? NULL : current.costs, &tried}));
            if (draw == 0 || tried.total < best.total) {
                exchange(&best, &tried);
                memcpy(matrix_row(prototypes, prototypes->rows), candidate.values, columns * sizeof(float));
            }
        }
        exchange(&current, &best);
    }
    return STATUS_OK;
}

typedef struct {
    const MixedTable *table;
    Grouping clusters;
    Matrix *prototypes;
    uint32_t *counts; /* by level */
    double *sums;
} Updating;

/* Means and modes. A mode stays unless another level is more common. The counts are left at zero. */
static void update_prototype(const Updating *updating, size_t cluster) {
    const MixedTable *table = updating->table;
    const uint32_t *members = updating->clusters.members + updating->clusters.starts[cluster];
    size_t size = group_size(&updating->clusters, cluster), columns = table->rows.columns;
    float *prototype = matrix_row(updating->prototypes, cluster);
    for (size_t i = 0; i < size; i++) {
        const float *values = matrix_row(&table->rows, members[i]);
        for (size_t column = 0; column < table->numbers; column++)
            updating->sums[column] += values[column];
        for (size_t column = table->numbers; column < columns; column++)
            updating->counts[table->level_starts[column] + (size_t)(int32_t)values[column]]++;
    }
    for (size_t column = 0; size && column < table->numbers; column++) {
        prototype[column] = (float)(updating->sums[column] / (double)size);
        updating->sums[column] = 0;
    }
    for (size_t column = table->numbers; column < columns; column++) {
        uint32_t *counts = updating->counts + table->level_starts[column],
                 most = counts[(size_t)prototype[column]];
        size_t levels = table->level_starts[column + 1] - table->level_starts[column];
        /* Whichever list is shorter holds every level that was counted. */
        for (size_t i = 0; i < min_size(levels, size); i++) {
            size_t level = levels <= size ? i : (size_t)matrix_row(&table->rows, members[i])[column];
            if (counts[level] > most) {
                most = counts[level];
                prototype[column] = (float)level;
            }
            counts[level] = 0;
        }
    }
}

Status prototypes_search(const Run *run, const MixedTable *table, const PrototypeSearch *search,
                         Matrix *prototypes, double *cost) {
    SCOPED(arena_free) Arena scratch = {0};
    Placement placement;
    Updating updating = {.table = table, .prototypes = prototypes};
    TRY(placement_create(&scratch, table->rows.rows, &placement));
    TRY(ALLOC(&scratch, updating.counts, table->level_starts[table->rows.columns]));
    TRY(ALLOC(&scratch, updating.sums, table->numbers));
    TRY(seed(run, table, search->spread, prototypes));
    TRY(prototypes_assign(run, table, prototypes, &placement));
    for (size_t iteration = 0; iteration < search->max_iterations; iteration++) {
        SCOPED(arena_free) Arena groups = {0};
        double before = placement.total;
        TRY(group_by_label(&groups, placement.labels, table->rows.rows, prototypes->rows,
                           &updating.clusters));
        for (size_t cluster = 0; cluster < prototypes->rows; cluster++)
            update_prototype(&updating, cluster);
        TRY(prototypes_assign(run, table, prototypes, &placement));
        if (before - placement.total <= search->tolerance * before)
            break;
    }
    *cost = placement.total;
    return STATUS_OK;
}
