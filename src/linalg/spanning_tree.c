/* Boruvka's algorithm: in each round every component takes its shortest outgoing edge.
 *
 * One pass lists each point's nearest neighbours, and those lists settle most of the early rounds. A point
 * also remembers a lower bound on every outgoing edge that it has not seen, and searches only while that is
 * below the best that its component has. The largest component never searches: the others will join it. Any
 * shortest edge will do, since one that would close a cycle of equal edges is dropped. Lengths are squared
 * until the end. */
#include "kindred/linalg/spanning_tree.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/point_index.h"

#include <math.h>

/* Lists cost more than the searches that they save when boxes prune well, as they do in few columns. */
enum { FEW_COLUMNS = 4, SHORT_LIST = 6, LONG_LIST = 16, LIST_CHUNK = 2048 };

typedef struct {
    const Matrix *matrix;
    const PointIndex *index;
    PointSearch *searches;
    size_t listed;
    Neighbour *lists; /* [points][listed], by distance */
    float *cores, *floors;
    Neighbour *exits;  /* each point's shortest known way out of its component */
    float *bounds;     /* by component: the shortest of those ... */
    uint32_t *leaving; /* ... and whose it is */
    uint32_t *parents;
    PointGroups components;
    Grouping members;
    int32_t largest;
} Forest;

static float longer(float a, float b) {
    return a > b ? a : b;
}

static void consider(const Forest *forest, size_t point, Neighbour neighbour, Neighbour *best) {
    neighbour.distance =
        longer(neighbour.distance, longer(forest->cores[point], forest->cores[neighbour.point]));
    if (neighbour.distance < best->distance)
        *best = neighbour;
}

static Status exit_by_list(void *context, Chunk chunk) {
    Forest *forest = context;
    const int32_t *components = forest->components.of_points;
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        Neighbour *way = &forest->exits[point];
        if (components[way->point] != components[point])
            continue;
        *way = (Neighbour){INFINITY, (uint32_t)point};
        const Neighbour *list = forest->lists + point * forest->listed;
        for (size_t i = 0; i < forest->listed && list[i].distance < way->distance; i++)
            if (components[list[i].point] != components[point])
                consider(forest, point, list[i], way);
    }
    return STATUS_OK;
}

/* The points of one chunk that have to search. Those of one component are together, and share a bound. */
typedef struct {
    Forest *forest;
    uint32_t points[POINT_BATCH_LIMIT];
    float *bounds[POINT_BATCH_LIMIT];
    float shared[POINT_BATCH_LIMIT];
} ExitSearch;

static float exit_bound(void *context, size_t member) {
    const ExitSearch *searching = context;
    float bound = *searching->bounds[member];
    return searching->forest->floors[searching->points[member]] < bound ? bound : 0;
}

static void exit_visit(void *context, size_t member, PointSearch *search) {
    const ExitSearch *searching = context;
    uint32_t point = searching->points[member];
    Neighbour best = {*searching->bounds[member]};
    for (unsigned found = search->found; found;) {
        size_t lane = take_lane(&found);
        consider(searching->forest, point,
                 (Neighbour){search->squared[lane], (uint32_t)(search->first + lane)}, &best);
    }
    if (best.distance < *searching->bounds[member]) {
        *searching->bounds[member] = best.distance;
        searching->forest->exits[point] = best;
    }
}

/* Bounds are shared within a chunk only, so that ties fall the same way on any number of threads. */
static Status exit_by_search(void *context, Chunk chunk) {
    Forest *forest = context;
    const int32_t *components = forest->components.of_points;
    ExitSearch searching = {forest};
    size_t count = 0;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        uint32_t point = forest->members.members[i];
        searching.shared[count] = forest->bounds[components[point]];
        if (components[point] == forest->largest || forest->floors[point] >= searching.shared[count])
            continue;
        bool follows = count > 0 && components[searching.points[count - 1]] == components[point];
        searching.bounds[count] = follows ? searching.bounds[count - 1] : &searching.shared[count];
        searching.points[count++] = point;
    }
    PointBatch batch = {forest->matrix, searching.points, count,     &forest->components,
                        &searching,     exit_bound,       exit_visit};
    point_search_batch(&forest->searches[chunk.worker], &batch);
    for (size_t member = 0; member < count; member++) {
        float *floor = &forest->floors[searching.points[member]];
        *floor = longer(*floor, *searching.bounds[member]);
    }
    return STATUS_OK;
}

static void pick_exits(Forest *forest) {
    for (size_t component = 0; component < forest->members.count; component++)
        forest->bounds[component] = INFINITY;
    for (uint32_t point = 0; point < forest->index->count; point++) {
        int32_t component = forest->components.of_points[point];
        if (forest->exits[point].distance < forest->bounds[component]) {
            forest->bounds[component] = forest->exits[point].distance;
            forest->leaving[component] = point;
        }
    }
}

/* Numbers the components from 0 and gathers the points of each. */
static Status find_components(Arena *arena, Forest *forest) {
    int32_t *components = forest->components.of_points, count = 0;
    for (uint32_t point = 0; point < forest->index->count; point++)
        if (forest->parents[point] == point)
            components[point] = count++;
    for (uint32_t point = 0; point < forest->index->count; point++)
        components[point] = components[find_root(forest->parents, point)];
    point_groups_update(forest->index, &forest->components);
    TRY(group_by_label(arena, components, forest->index->count, (size_t)count, &forest->members));
    forest->largest = 0;
    for (int32_t component = 1; component < count; component++)
        if (group_size(&forest->members, component) > group_size(&forest->members, forest->largest))
            forest->largest = component;
    return STATUS_OK;
}

static Status join_components(const Run *run, Forest *forest, Edge *edges, size_t *edge_count) {
    SCOPED(arena_free) Arena scratch = {0};
    TRY(find_components(&scratch, forest));
    TRY(parallel_for(run, forest->index->count, LIST_CHUNK, exit_by_list, forest));
    pick_exits(forest);
    TRY(parallel_for(run, forest->index->count, POINT_BATCH_LIMIT, exit_by_search, forest));
    pick_exits(forest);
    const uint32_t *rows = forest->index->rows;
    for (size_t component = 0; component < forest->members.count; component++) {
        if (component == (size_t)forest->largest)
            continue;
        uint32_t point = forest->leaving[component];
        Neighbour way = forest->exits[point];
        uint32_t from = find_root(forest->parents, point), to = find_root(forest->parents, way.point);
        if (from == to)
            continue;
        forest->parents[from] = to;
        edges[(*edge_count)++] = (Edge){rows[point], rows[way.point], sqrt((double)way.distance)};
    }
    return STATUS_OK;
}

static Status forest_create(const Run *run, Arena *arena, size_t min_samples, Forest *forest) {
    size_t points = forest->index->count;
    TRY(point_searches_create(run, arena, forest->index, &forest->searches));
    TRY(point_groups_create(arena, forest->index, &forest->components));
    TRY(ALLOC(arena, forest->lists, points * forest->listed));
    TRY(ALLOC(arena, forest->cores, points));
    TRY(ALLOC(arena, forest->floors, points));
    TRY(ALLOC(arena, forest->exits, points));
    TRY(ALLOC(arena, forest->bounds, points));
    TRY(ALLOC(arena, forest->leaving, points));
    TRY(all_rows(arena, points, &forest->parents));
    TRY(point_index_knn(run, forest->matrix, forest->index, forest->listed, forest->lists, min_samples,
                        forest->cores));
    for (uint32_t point = 0; point < points; point++) {
        const Neighbour *last_listed = &forest->lists[(point + 1) * forest->listed - 1];
        forest->floors[point] = longer(forest->cores[point], last_listed->distance);
        forest->exits[point] = (Neighbour){INFINITY, point};
    }
    return STATUS_OK;
}

Status spanning_tree(const Run *run, const Matrix *matrix, const PointIndex *index, size_t min_samples,
                     Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t wanted = max_size(index->columns <= FEW_COLUMNS ? SHORT_LIST : LONG_LIST, min_samples + 1);
    Forest forest = {matrix, index, .listed = min_size(min_size(wanted, LONG_LIST), index->count)};
    Run listing = run_stage(run, NULL, 0, 0.5);
    TRY(forest_create(&listing, &scratch, min_size(min_samples, index->count), &forest));
    for (size_t edge_count = 0; edge_count + 1 < index->count;) {
        double halvings = log((double)(index->count - edge_count)) / log((double)index->count);
        run_progress(run, 1 - halvings / 2);
        TRY(join_components(run, &forest, edges, &edge_count));
    }
    return STATUS_OK;
}

size_t spanning_tree_memory(size_t rows) {
    return rows * (LONG_LIST * sizeof(Neighbour) + 64);
}
