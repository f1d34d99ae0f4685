/* Ward's linkage from centres alone. Merging clusters of sizes a and b whose centres are d apart adds
 * d^2 / (1/a + 1/b) to the sum of squares, and the height is the root of twice that, as in SciPy.
 *
 * Partners are sought in an index of float copies, which is rebuilt as it thins out. Centres and heights are
 * kept in double precision.
 */
#include "linkage.h"

#include <math.h>

typedef struct {
    const Run *run;
    const double *sizes;
    size_t count, alive;
    double *centers; /* [count][columns], less the mean of the leaves so that floats hold their differences */
    Matrix rounded;

    Arena index_arena;
    PointIndex index;
    PointSearch *search;
    uint32_t *points;      /* by cluster */
    float *inverse_sizes;  /* by point */
    float largest_inverse; /* no smaller than any of those */
} Centers;

static void centers_free(Centers *centers) {
    arena_free(&centers->index_arena);
}

static Status rebuild_index(Centers *centers) {
    Arena *arena = &centers->index_arena;
    arena_free(arena);
    uint32_t *living;
    TRY(ALLOC(arena, living, centers->alive));
    for (uint32_t cluster = 0, found = 0; cluster < centers->count; cluster++)
        if (centers->sizes[cluster] > 0)
            living[found++] = cluster;
    TRY(point_index_build(centers->run, arena, &centers->rounded, living, centers->alive, &centers->index));
    TRY(point_searches_create(&(Run){0}, arena, &centers->index, &centers->search));
    TRY(ALLOC(arena, centers->inverse_sizes, round_up_to_lanes(centers->alive)));
    centers->largest_inverse = 0;
    for (uint32_t point = 0; point < centers->alive; point++) {
        uint32_t cluster = centers->index.rows[point];
        centers->points[cluster] = point;
        centers->inverse_sizes[point] = (float)(1 / centers->sizes[cluster]);
        centers->largest_inverse = fmaxf(centers->largest_inverse, centers->inverse_sizes[point]);
    }
    return STATUS_OK;
}

KERNEL static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Centers *centers = clusters;
    if (3 * centers->alive < 2 * centers->index.count)
        TRY(rebuild_index(centers));
    PointSearch *search = centers->search;
    size_t own_point = centers->points[cluster];
    float own_inverse = centers->inverse_sizes[own_point], least = (float)best->cost;
    point_search_start(search, &centers->rounded, cluster);
    while (point_search_next(search, least * (own_inverse + centers->largest_inverse))) {
        float costs[LANE_COUNT];
        const Lanes *inverses = (const Lanes *)(centers->inverse_sizes + search->first);
        *(Lanes *)costs = *(const Lanes *)search->squared / (own_inverse + *inverses);
        for (unsigned cheaper = lanes_below(costs, least); cheaper;) {
            size_t lane = take_lane(&cheaper), point = search->first + lane;
            if (costs[lane] < least && point != own_point) {
                least = costs[lane];
                *best = (Partner){centers->index.rows[point], least};
            }
        }
    }
    return STATUS_OK;
}

static Status merge(void *clusters, uint32_t kept, uint32_t dropped, __attribute__((unused)) double cost,
                    double *height) {
    Centers *centers = clusters;
    size_t columns = centers->rounded.columns;
    double size = centers->sizes[kept] + centers->sizes[dropped], pull = centers->sizes[dropped] / size;
    double *center = centers->centers + kept * columns, squared = 0;
    const double *other = centers->centers + dropped * columns;
    float *rounded = matrix_row(&centers->rounded, kept);
    for (size_t column = 0; column < columns; column++) {
        double difference = other[column] - center[column];
        squared += difference * difference;
        center[column] += pull * difference;
        rounded[column] = (float)center[column];
    }
    *height = sqrt(2 * centers->sizes[kept] * pull * squared);
    point_index_remove(&centers->index, centers->points[dropped]);
    point_index_move(&centers->index, centers->points[kept], rounded);
    centers->inverse_sizes[centers->points[kept]] = (float)(1 / size);
    centers->alive--;
    return STATUS_OK;
}

Status link_ward_dense(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *points = leaves->points;
    size_t count = points->rows, columns = points->columns;
    SCOPED(centers_free) Centers centers = {run, sizes, count, count};
    double *mean;
    TRY(ALLOC(&scratch, mean, columns));
    TRY(ALLOC(&scratch, centers.centers, count * columns));
    TRY(ALLOC(&scratch, centers.points, count));
    TRY(matrix_create(&scratch, count, columns, &centers.rounded));
    for (size_t leaf = 0; leaf < count; leaf++)
        for (size_t column = 0; column < columns; column++)
            mean[column] += matrix_row(points, leaf)[column] / (double)count;
    for (size_t leaf = 0, at = 0; leaf < count; leaf++)
        for (size_t column = 0; column < columns; column++, at++) {
            centers.centers[at] = points->values[at] - mean[column];
            centers.rounded.values[at] = (float)centers.centers[at];
        }
    TRY(rebuild_index(&centers));
    return agglomerate(run, &(Agglomeration){&centers, count, sizes, improve, merge}, edges);
}
