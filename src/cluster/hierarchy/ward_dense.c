/* Ward's linkage from centres alone. Merging clusters of sizes a and b whose centres are d apart adds
 * d^2 / (1/a + 1/b) to the sum of squares, and the height is the root of twice that, as in SciPy.
 *
 * Each cluster has a short list of cheap partners, and a floor under the cost of all others. Merging never
 * makes a cluster cheaper than its parts, so a list stays good, and only when all on it have risen above the
 * floor is the index searched again. The index holds float copies and is rebuilt as it thins out; centres and
 * heights are kept in double precision. */
#include "kindred/linalg/point_lists.h"
#include "kindred/linalg/vector.h"
#include "linkage.h"

#include <math.h>

enum { LISTED = 12 };

typedef struct {
    const Run *run;
    const double *sizes;
    size_t count, alive;
    double *centers; /* [count][columns], less the mean of the leaves so that floats hold their differences */
    Matrix rounded;
    uint32_t *parents;
    Link *lists; /* [count][LISTED]: clusters, or what they have since joined. The last cost is the floor. */

    Arena index_arena;
    PointIndex index;
    PointSearch *search;
    uint32_t *points;      /* by cluster */
    float *inverse_sizes;  /* by point */
    float largest_inverse; /* no smaller than any of those */
} Ward;

static void ward_free(Ward *ward) {
    arena_free(&ward->index_arena);
}

static Status rebuild_index(Ward *ward) {
    Arena *arena = &ward->index_arena;
    arena_free(arena);
    uint32_t *living;
    TRY(ALLOC(arena, living, ward->alive));
    for (uint32_t cluster = 0, found = 0; cluster < ward->count; cluster++)
        if (ward->sizes[cluster] > 0)
            living[found++] = cluster;
    TRY(point_index_build(ward->run, arena, &ward->rounded, living, ward->alive, &ward->index));
    TRY(point_searches_create(&(Run){0}, arena, &ward->index, &ward->search));
    TRY(ALLOC(arena, ward->inverse_sizes, round_up_to_lanes(ward->alive)));
    ward->largest_inverse = 0;
    for (uint32_t point = 0; point < ward->alive; point++) {
        uint32_t cluster = ward->index.rows[point];
        ward->points[cluster] = point;
        ward->inverse_sizes[point] = (float)(1 / ward->sizes[cluster]);
        ward->largest_inverse = fmaxf(ward->largest_inverse, ward->inverse_sizes[point]);
    }
    return STATUS_OK;
}

static float inverse_size(const Ward *ward, uint32_t cluster) {
    return ward->inverse_sizes[ward->points[cluster]];
}

static void clear_list(Link *list, uint32_t cluster, float floor) {
    for (size_t i = 0; i < LISTED; i++)
        list[i] = (Link){floor, cluster};
}

/* Makes a cluster's list from `candidates`, at their present costs. */
static void relist(Ward *ward, uint32_t cluster, const Link *candidates, size_t count, float floor) {
    const Matrix *rounded = &ward->rounded;
    uint32_t seen[2 * LISTED + 1] = {cluster};
    size_t seen_count = 1;
    Link list[LISTED];
    clear_list(list, cluster, floor);
    for (size_t i = 0; i < count; i++) {
        uint32_t other = find_root(ward->parents, candidates[i].point);
        bool repeated = false;
        for (size_t j = 0; j < seen_count; j++)
            repeated |= seen[j] == other;
        if (repeated)
            continue;
        seen[seen_count++] = other;
        float squared = vector_squared_distance(matrix_row(rounded, cluster), matrix_row(rounded, other),
                                                rounded->columns);
        list_insert(list, LISTED,
                    (Link){squared / (inverse_size(ward, cluster) + inverse_size(ward, other)), other});
    }
    memcpy(ward->lists + cluster * LISTED, list, sizeof list);
}

KERNEL static Status search_list(Ward *ward, uint32_t cluster, Link *list) {
    if (3 * ward->alive < 2 * ward->index.count)
        TRY(rebuild_index(ward));
    PointSearch *search = ward->search;
    float own_inverse = inverse_size(ward, cluster);
    const float *floor = &list[LISTED - 1].length;
    clear_list(list, cluster, INFINITY);
    point_search_start(search, &ward->rounded, cluster);
    while (point_search_next(search, *floor * (own_inverse + ward->largest_inverse))) {
        float costs[LANE_COUNT];
        const Lanes *inverses = (const Lanes *)(ward->inverse_sizes + search->first);
        *(Lanes *)costs = *(const Lanes *)search->squared / (own_inverse + *inverses);
        for (unsigned cheaper = lanes_below(costs, *floor); cheaper;) {
            size_t lane = take_lane(&cheaper);
            uint32_t other = ward->index.rows[search->first + lane];
            if (other != cluster)
                list_insert(list, LISTED, (Link){costs[lane], other});
        }
    }
    return STATUS_OK;
}

static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Ward *ward = clusters;
    Link *list = ward->lists + cluster * LISTED;
    relist(ward, cluster, list, LISTED, list[LISTED - 1].length);
    if (list->point == cluster && list->length < best->cost)
        TRY(search_list(ward, cluster, list));
    if (list->length < best->cost)
        *best = (Partner){list->point, list->length};
    return STATUS_OK;
}

/* Lance and Williams' formula on two floors. It is least for the smallest or the largest third cluster. */
static float merged_floor(const Ward *ward, uint32_t kept, uint32_t dropped, double cost) {
    double a = ward->sizes[kept], b = ward->sizes[dropped];
    double to_a = fmax(ward->lists[(kept + 1) * LISTED - 1].length, cost);
    double to_b = fmax(ward->lists[(dropped + 1) * LISTED - 1].length, cost);
    return (float)fmin(((a + 1) * to_a + (b + 1) * to_b - cost) / (a + b + 1), to_a + to_b - cost);
}

static Status merge(void *clusters, uint32_t kept, uint32_t dropped, double cost, double *height) {
    Ward *ward = clusters;
    size_t columns = ward->rounded.columns;
    double size = ward->sizes[kept] + ward->sizes[dropped], pull = ward->sizes[dropped] / size;
    double *center = ward->centers + kept * columns, squared = 0;
    const double *other = ward->centers + dropped * columns;
    float *rounded = matrix_row(&ward->rounded, kept);
    for (size_t column = 0; column < columns; column++) {
        double difference = other[column] - center[column];
        squared += difference * difference;
        center[column] += pull * difference;
        rounded[column] = (float)center[column];
    }
    *height = sqrt(2 * ward->sizes[kept] * pull * squared);
    point_index_remove(&ward->index, ward->points[dropped]);
    point_index_move(&ward->index, ward->points[kept], rounded);
    ward->inverse_sizes[ward->points[kept]] = (float)(1 / size);
    ward->parents[dropped] = kept;
    ward->alive--;

    Link both[2 * LISTED];
    memcpy(both, ward->lists + kept * LISTED, LISTED * sizeof *both);
    memcpy(both + LISTED, ward->lists + dropped * LISTED, LISTED * sizeof *both);
    relist(ward, kept, both, COUNT_OF(both), merged_floor(ward, kept, dropped, cost));
    return STATUS_OK;
}

/* All at once, which unlike the chain can use every core. */
static Status list_leaves(const Run *run, Ward *ward) {
    SCOPED(arena_free) Arena scratch = {0};
    const uint32_t *rows = ward->index.rows;
    Link *nearest;
    TRY(ALLOC(&scratch, nearest, ward->count * LISTED));
    TRY(point_lists_find(run, &ward->rounded, &ward->index, LISTED, nearest, 0, NULL));
    for (size_t point = 0; point < ward->count; point++, nearest += LISTED) {
        float inverses = ward->inverse_sizes[point] + ward->largest_inverse;
        for (size_t i = 0; i < LISTED; i++)
            ward->lists[rows[point] * LISTED + i] =
                (Link){nearest[i].length / inverses, rows[nearest[i].point]};
    }
    return STATUS_OK;
}

static Status center_leaves(Arena *arena, const Matrix *points, Ward *ward) {
    size_t count = points->rows, columns = points->columns;
    double *mean;
    TRY(ALLOC(arena, mean, columns));
    TRY(ALLOC(arena, ward->centers, count * columns));
    TRY(matrix_create(arena, count, columns, &ward->rounded));
    for (size_t leaf = 0; leaf < count; leaf++)
        row_accumulate(points, leaf, 1 / (double)count, mean);
    for (size_t leaf = 0, at = 0; leaf < count; leaf++)
        for (size_t column = 0; column < columns; column++, at++) {
            ward->centers[at] = points->values[at] - mean[column];
            ward->rounded.values[at] = (float)ward->centers[at];
        }
    return STATUS_OK;
}

size_t ward_dense_memory(size_t leaves, size_t columns) {
    return leaves * (columns * (sizeof(double) + sizeof(float)) + 2 * sizeof(Link) * LISTED);
}

Status link_ward_dense(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    SCOPED(ward_free) Ward ward = {run, sizes, count, count};
    TRY(center_leaves(&scratch, leaves->points, &ward));
    TRY(ALLOC(&scratch, ward.points, count));
    TRY(ALLOC(&scratch, ward.parents, count));
    TRY(ALLOC(&scratch, ward.lists, count * LISTED));
    for (uint32_t leaf = 0; leaf < count; leaf++)
        ward.parents[leaf] = leaf;
    TRY(rebuild_index(&ward));
    Run listing = run_stage(run, NULL, 0, 0.5);
    TRY(list_leaves(&listing, &ward));
    Run merging = run_stage(run, NULL, 0.5, 1);
    return agglomerate(&merging, &(Agglomeration){&ward, count, sizes, improve, merge}, edges);
}
