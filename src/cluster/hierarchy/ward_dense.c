/* Ward's linkage from centres alone. Merging clusters of sizes a and b whose centres are d apart adds
 * d^2 / (1/a + 1/b) to the sum of squares, and the height is the root of twice that, as in SciPy.
 *
 * Each cluster has a short list of cheap partners, and a floor under the cost of all others. Merging never
 * makes a cluster cheaper than its parts, so a list stays good, and only when all on it have risen above the
 * floor is the index searched again. The index holds float copies and is rebuilt as it thins out; centres and
 * heights are kept in double precision. Clusters grow in turn, because a large one must search far while
 * small ones are many. */
#include "kindred/linalg/point_index.h"
#include "kindred/linalg/vector.h"
#include "linkage.h"

#include <math.h>

/* A search costs more in more columns, so there a longer list pays. */
enum { SHORT_LIST = 6, LONG_LIST = 12, LONG_FROM_COLUMNS = 24 };

typedef struct {
    const Run *run;
    const double *sizes;
    size_t count, alive, listed;
    double *centers; /* [count][columns], less the middle of the leaves */
    Matrix rounded;
    uint32_t *parents;
    Neighbour
        *lists; /* [count][listed]: clusters, or what they have since joined. The last cost is the floor. */
    uint32_t *changed_at, *listed_at; /* by cluster, on merge_clock(); a list at 0 holds only bounds */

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

static uint32_t merge_clock(const Ward *ward) {
    return (uint32_t)(ward->count - ward->alive + 1);
}

static Neighbour *list_of(const Ward *ward, uint32_t cluster) {
    return ward->lists + cluster * ward->listed;
}

static float floor_of(const Ward *ward, uint32_t cluster) {
    return list_of(ward, cluster)[ward->listed - 1].distance;
}

/* Returns the cluster's list, emptied down to a floor. What is put in it must be at present costs. */
static Neighbour *start_list(Ward *ward, uint32_t cluster, float floor) {
    Neighbour *list = list_of(ward, cluster);
    ward->listed_at[cluster] = merge_clock(ward);
    for (size_t i = 0; i < ward->listed; i++)
        list[i] = (Neighbour){floor, cluster};
    return list;
}

/* Makes a cluster's list from its own and that of `joined`, which may be itself. */
static void relist(Ward *ward, uint32_t cluster, uint32_t joined, float floor) {
    const Matrix *rounded = &ward->rounded;
    uint32_t seen[2 * LONG_LIST + 1] = {cluster};
    size_t seen_count = 1, listed = ward->listed;
    for (size_t i = 0; i < (joined == cluster ? listed : 2 * listed); i++) {
        Neighbour neighbour = i < listed ? list_of(ward, cluster)[i] : list_of(ward, joined)[i - listed];
        uint32_t other = find_root(ward->parents, neighbour.point);
        bool repeated = false;
        for (size_t j = 0; j < seen_count; j++)
            repeated |= seen[j] == other;
        seen[seen_count] = other;
        seen_count += !repeated;
    }
    Neighbour *list = start_list(ward, cluster, floor);
    for (size_t i = 1; i < seen_count; i++) {
        uint32_t other = seen[i];
        float squared = vector_squared_distance(matrix_row(rounded, cluster), matrix_row(rounded, other),
                                                rounded->columns);
        top_k_insert(list, listed,
                     (Neighbour){squared / (inverse_size(ward, cluster) + inverse_size(ward, other)), other});
    }
}

KERNEL static Status search_list(Ward *ward, uint32_t cluster) {
    if (3 * ward->alive < 2 * ward->index.count)
        TRY(rebuild_index(ward));
    PointSearch *search = ward->search;
    float own_inverse = inverse_size(ward, cluster);
    Neighbour *list = start_list(ward, cluster, INFINITY);
    const float *floor = &list[ward->listed - 1].distance;
    point_search_start(search, &ward->rounded, cluster);
    while (point_search_next(search, *floor * (own_inverse + ward->largest_inverse))) {
        float costs[LANE_COUNT];
        const float *inverses = ward->inverse_sizes + search->first;
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++)
            costs[i] = search->squared[i] / (own_inverse + inverses[i]);
        for (unsigned cheaper = lanes_below(costs, *floor); cheaper;) {
            size_t lane = take_lane(&cheaper);
            uint32_t other = ward->index.rows[search->first + lane];
            if (other != cluster)
                top_k_insert(list, ward->listed, (Neighbour){costs[lane], other});
        }
    }
    return STATUS_OK;
}

static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Ward *ward = clusters;
    const Neighbour *list = list_of(ward, cluster);
    /* Costs only rise, so the cheapest is still so if it has not changed. */
    if (ward->listed_at[cluster] < ward->changed_at[list->point])
        relist(ward, cluster, cluster, floor_of(ward, cluster));
    if (list->point == cluster && list->distance < best->cost)
        TRY(search_list(ward, cluster));
    if (list->distance < best->cost)
        *best = (Partner){list->point, list->distance};
    return STATUS_OK;
}

/* Lance and Williams' formula on two floors. It is least for the smallest or the largest third cluster. */
static float merged_floor(const Ward *ward, uint32_t kept, uint32_t dropped, double cost) {
    double a = ward->sizes[kept], b = ward->sizes[dropped];
    double to_a = fmax(floor_of(ward, kept), cost);
    double to_b = fmax(floor_of(ward, dropped), cost);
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
    ward->changed_at[kept] = ward->changed_at[dropped] = merge_clock(ward);
    relist(ward, kept, dropped, merged_floor(ward, kept, dropped, cost));
    return STATUS_OK;
}

/* All at once, which unlike the chain can use every core. */
static Status list_leaves(const Run *run, Ward *ward) {
    SCOPED(arena_free) Arena scratch = {0};
    const uint32_t *rows = ward->index.rows;
    Neighbour *nearest;
    TRY(ALLOC(&scratch, nearest, ward->count * ward->listed));
    TRY(point_index_knn(run, &ward->rounded, &ward->index, ward->listed, nearest, 0, NULL));
    for (size_t point = 0; point < ward->count; point++, nearest += ward->listed) {
        float inverses = ward->inverse_sizes[point] + ward->largest_inverse;
        for (size_t i = 0; i < ward->listed; i++)
            list_of(ward, rows[point])[i] =
                (Neighbour){nearest[i].distance / inverses, rows[nearest[i].point]};
    }
    return STATUS_OK;
}

static Status center_leaves(Arena *arena, const Matrix *points, Ward *ward) {
    size_t count = points->rows, columns = points->columns;
    float *middle;
    TRY(ALLOC(arena, middle, columns));
    TRY(ALLOC(arena, ward->centers, count * columns));
    TRY(matrix_create(arena, count, columns, &ward->rounded));
    sample_medians(points, middle);
    for (size_t leaf = 0, at = 0; leaf < count; leaf++)
        for (size_t column = 0; column < columns; column++, at++) {
            ward->centers[at] = (double)points->values[at] - middle[column];
            ward->rounded.values[at] = (float)ward->centers[at];
        }
    return STATUS_OK;
}

size_t ward_dense_memory(size_t leaves, size_t columns) {
    return leaves * (columns * (sizeof(double) + sizeof(float)) + 2 * sizeof(Neighbour) * LONG_LIST);
}

Status link_ward_dense(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    SCOPED(ward_free)
    Ward ward = {run, sizes, count, count,
                 leaves->points->columns < LONG_FROM_COLUMNS ? SHORT_LIST : LONG_LIST};
    TRY(center_leaves(&scratch, leaves->points, &ward));
    TRY(ALLOC(&scratch, ward.points, count));
    TRY(all_rows(&scratch, count, &ward.parents));
    TRY(ALLOC(&scratch, ward.lists, count * ward.listed));
    TRY(ALLOC(&scratch, ward.changed_at, count));
    TRY(ALLOC(&scratch, ward.listed_at, count));
    for (uint32_t leaf = 0; leaf < count; leaf++)
        ward.changed_at[leaf] = merge_clock(&ward);
    TRY(rebuild_index(&ward));
    Run listing = run_stage(run, NULL, 0, 0.5);
    TRY(list_leaves(&listing, &ward));
    Run merging = run_stage(run, NULL, 0.5, 1);
    return nn_chain(&merging, &(Agglomeration){&ward, count, sizes, improve, merge, .in_turn = true}, edges);
}
