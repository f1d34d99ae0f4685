#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"
#include "objective.h"

#include <math.h>

/* As GAIN_NOISE, for sparse rows, whose sums are floats. */
static const double SPARSE_NOISE = 4e-6;

Status partition_create(Arena *arena, const Matrix *matrix, size_t k, bool angular, Partition *partition) {
    *partition = (Partition){.matrix = matrix, .k = k, .angular = angular};
    TRY(ALLOC(arena, partition->labels, matrix->rows));
    TRY(ALLOC(arena, partition->distances, matrix->rows));
    TRY(ALLOC(arena, partition->sizes, k));
    TRY(ALLOC(arena, partition->squares, round_up_to_lanes(k)));
    TRY(ALLOC(arena, partition->changed, k));
    TRY(ALLOC(arena, partition->point, matrix->columns));
    if (!matrix_is_sparse(matrix))
        TRY(ALLOC(arena, partition->sums, k * matrix->columns));
    TRY(centers_create(arena, matrix, k, &partition->centers));
    TRY(ALLOC(arena, partition->join_weights, partition->centers.stride));
    for (size_t cluster = 0; cluster < partition->centers.stride; cluster++)
        partition->join_weights[cluster] = 1;
    return STATUS_OK;
}

static void count_sizes(Partition *partition) {
    memset(partition->sizes, 0, partition->k * sizeof *partition->sizes);
    for (size_t row = 0; row < partition->matrix->rows; row++)
        partition->sizes[partition->labels[row]]++;
}

static void start_cluster_at(Partition *partition, Centers *centers, size_t cluster, size_t first_row) {
    const Matrix *matrix = partition->matrix;
    memset(partition->point, 0, matrix->columns * sizeof *partition->point);
    row_add_scaled(matrix, first_row, 1, partition->point);
    centers_set(centers, cluster, partition->point);
    for (size_t row = 0; row < matrix->rows; row++) {
        float distance = row == first_row
                             ? 0
                             : row_squared_distance(matrix, row, partition->point, centers->norms[cluster]);
        if (distance < partition->distances[row]) {
            partition->sizes[partition->labels[row]]--;
            partition->sizes[cluster]++;
            partition->labels[row] = (int32_t)cluster;
            partition->distances[row] = distance;
        }
    }
}

Status partition_assign(const Run *run, Partition *partition, Centers *centers) {
    TRY(centers_nearest(run, centers, partition->matrix, partition->labels, partition->distances));
    count_sizes(partition);
    /* A new cluster may take every row of an earlier one, so the search starts over after each. */
    for (size_t cluster = 0; cluster < partition->k;) {
        if (partition->sizes[cluster] > 0) {
            cluster++;
            continue;
        }
        TRY(run_check(run));
        size_t farthest = vector_greatest_index(partition->distances, partition->matrix->rows);
        if (!(partition->distances[farthest] > 0))
            break;
        start_cluster_at(partition, centers, cluster, farthest);
        cluster = 0;
    }
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        if (partition->sizes[cluster] == 0)
            centers->norms[cluster] = INFINITY;
    return STATUS_OK;
}

typedef struct {
    Partition *partition;
    Grouping groups;
    double *row_squares; /* [k] */
} Rebuild;

static Status sum_dense_cluster(void *context, Chunk chunk) {
    const Rebuild *rebuild = context;
    Partition *partition = rebuild->partition;
    size_t cluster = chunk.index, columns = partition->matrix->columns;
    double *sum = memset(partition->sums + cluster * columns, 0, columns * sizeof *sum);
    rebuild->row_squares[cluster] =
        rows_accumulate(partition->matrix, rebuild->groups.members + rebuild->groups.starts[cluster],
                        partition->sizes[cluster], sum);
    partition->squares[cluster] = vector_dot_double(sum, sum, columns);
    return STATUS_OK;
}

static Status sum_dense(const Run *run, Partition *partition) {
    SCOPED(arena_free) Arena scratch = {0};
    Rebuild rebuild = {partition};
    TRY(group_by_label(&scratch, partition->labels, partition->matrix->rows, partition->k, &rebuild.groups));
    TRY(ALLOC(&scratch, rebuild.row_squares, partition->k));
    TRY(parallel_for(run, partition->k, 1, sum_dense_cluster, &rebuild));
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        partition->row_squares += rebuild.row_squares[cluster];
    return STATUS_OK;
}

KERNEL static void sum_sparse(Partition *partition) {
    const Matrix *matrix = partition->matrix;
    size_t stride = partition->centers.stride;
    float *table = memset(partition->centers.table, 0, matrix->columns * stride * sizeof *table);
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
            table[matrix->indices[entry] * stride + partition->labels[row]] += matrix->values[entry];
    partition->row_squares = row_squared_norm_double(&(Matrix){1, matrix_stored(matrix), matrix->values}, 0);
    double *squares = memset(partition->squares, 0, stride * sizeof *squares);
    for (size_t column = 0; column < matrix->columns; column++, table += stride)
        for (size_t first = 0; first < stride; first += LANE_COUNT)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                squares[first + lane] += (double)table[first + lane] * table[first + lane];
}

Status partition_rebuild(const Run *run, Partition *partition) {
    count_sizes(partition);
    partition->row_squares = 0;
    if (partition->sums)
        TRY(sum_dense(run, partition));
    else
        sum_sparse(partition);
    memset(partition->changed, true, partition->k * sizeof *partition->changed);
    partition_update_centers(partition);
    return STATUS_OK;
}

static void update_center(Partition *partition, size_t cluster) {
    Centers *centers = &partition->centers;
    double size = partition->sizes[cluster], square = fmax(partition->squares[cluster], 0),
           norm = sqrt(square);
    double divisor = partition->angular ? norm : size, scale = divisor > 0 ? 1 / divisor : 0;
    if (partition->sums) {
        for (size_t column = 0; column < centers->columns; column++)
            partition->point[column] = (float)(scale * partition->sums[cluster * centers->columns + column]);
        centers_set(centers, cluster, partition->point);
    } else {
        centers->scales[cluster] = (float)scale;
        centers->norms[cluster] = (float)(square * scale * scale);
    }
    if (size == 0)
        centers->norms[cluster] = INFINITY;
    /* By angle the cost is not linear in the distance; this tangent is below it, and so hides no move. */
    double weight = divisor / (divisor + 1);
    partition->join_weights[cluster] = weight > 0 ? (float)weight : 1;
}

void partition_update_centers(Partition *partition) {
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        if (partition->changed[cluster]) {
            update_center(partition, cluster);
            partition->changed[cluster] = false;
        }
}

double partition_objective(const Partition *partition) {
    double objective = partition->row_squares;
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        objective -= explained_ss(partition->angular, partition->squares[cluster], partition->sizes[cluster]);
    return fmax(objective, 0);
}

static double dot_with_sum(const Partition *partition, size_t row, size_t cluster) {
    const Matrix *matrix = partition->matrix;
    if (partition->sums)
        return row_dot_double(matrix, row, partition->sums + cluster * matrix->columns);
    const float *sums = partition->centers.table + cluster;
    double product = 0;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        product += (double)matrix->values[entry] * sums[matrix->indices[entry] * partition->centers.stride];
    return product;
}

static void add_to_sum(Partition *partition, size_t row, size_t cluster, float sign) {
    const Matrix *matrix = partition->matrix;
    partition->changed[cluster] = true;
    if (partition->sums) {
        row_accumulate(matrix, row, sign, partition->sums + cluster * matrix->columns);
        return;
    }
    float *sums = partition->centers.table + cluster;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        sums[matrix->indices[entry] * partition->centers.stride] += sign * matrix->values[entry];
}

float partition_leave_gain(const Partition *partition, size_t cluster, float distance) {
    float size = (float)partition->sizes[cluster];
    if (size < 2)
        return 0;
    if (!partition->angular)
        return distance * size / (size - 1);
    float norm = sqrtf((float)fabs(partition->squares[cluster]));
    float left = sqrtf((norm - 1) * (norm - 1) + norm * distance);
    return norm > 1 ? 2 * norm * distance / (left + norm - 1) : 2 * (left + 1 - norm);
}

void partition_try_move(Partition *partition, size_t row, size_t target) {
    size_t source = partition->labels[row];
    if (partition->sizes[source] < 2 || partition->sizes[target] == 0)
        return;
    double norm = row_squared_norm_double(partition->matrix, row);
    double leaving = norm - 2 * dot_with_sum(partition, row, source);
    double joining = norm + 2 * dot_with_sum(partition, row, target);
    bool angular = partition->angular;
    double gain =
        explained_ss_change(angular, partition->squares[source], partition->sizes[source], leaving, -1) +
        explained_ss_change(angular, partition->squares[target], partition->sizes[target], joining, 1);
    if (!(gain > (partition->sums ? GAIN_NOISE : SPARSE_NOISE) * norm))
        return;
    add_to_sum(partition, row, source, -1);
    add_to_sum(partition, row, target, 1);
    partition->squares[source] += leaving;
    partition->squares[target] += joining;
    partition->sizes[source]--;
    partition->sizes[target]++;
    partition->labels[row] = (int32_t)target;
}
