/* Boruvka's algorithm: in each round every component takes its shortest way out.
 *
 * One pass lists each point's nearest neighbours, and those lists settle most of the early rounds. A point
 * also remembers a floor under every way out that it has not seen, and searches only while that is below the
 * best that its component has. The largest component never looks: the others will come to it. Any shortest
 * way out will do, since one that would close a cycle of equal edges is dropped. Lengths are squared until
 * the end.
 */
#include "kindred/linalg/spanning_tree.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

/* Lists cost more than the searches that they save when boxes prune well, as they do in few columns. */
enum { FEW_COLUMNS = 4, SHORT_LIST = 6, LONG_LIST = 16, POINT_CHUNK = 128 };

typedef struct {
    float length;
    uint32_t point;
} Link;

typedef struct {
    const Matrix *matrix;
    const PointIndex *index;
    PointSearch *searches;
    size_t min_samples, listed, sought;
    Link *nearest; /* [threads][sought] */
    Link *lists;   /* [points][listed], by distance */
    float *cores, *floors;
    Link *exits;       /* each point's shortest known way out of its component */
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

static Status list_neighbours(void *context, Chunk chunk) {
    Forest *forest = context;
    PointSearch *search = &forest->searches[chunk.worker];
    /* Spaced so that threads share no cache line. */
    Link *nearest = forest->nearest + chunk.worker * (forest->sought + LANE_COUNT);
    size_t last = forest->sought - 1;
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        size_t held = 0;
        nearest[last].length = INFINITY;
        point_search_start(search, forest->matrix, forest->index->rows[point]);
        while (point_search_next(search, nearest[last].length))
            while (search->found) {
                size_t lane = take_lane(&search->found);
                Link link = {search->squared[lane], (uint32_t)(search->first + lane)};
                if (link.length >= nearest[last].length)
                    continue;
                size_t place = held < last ? held++ : last;
                for (; place > 0 && nearest[place - 1].length > link.length; place--)
                    nearest[place] = nearest[place - 1];
                nearest[place] = link;
            }
        memcpy(forest->lists + point * forest->listed, nearest, forest->listed * sizeof *nearest);
        forest->cores[point] = nearest[forest->min_samples - 1].length;
        forest->floors[point] = longer(forest->cores[point], nearest[forest->listed - 1].length);
        forest->exits[point] = (Link){INFINITY, (uint32_t)point};
    }
    return STATUS_OK;
}

static void consider(const Forest *forest, size_t point, Link link, Link *best) {
    link.length = longer(link.length, longer(forest->cores[point], forest->cores[link.point]));
    if (link.length < best->length)
        *best = link;
}

static Status exit_by_list(void *context, Chunk chunk) {
    Forest *forest = context;
    const int32_t *components = forest->components.of_points;
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        Link *way = &forest->exits[point];
        if (components[way->point] != components[point])
            continue;
        *way = (Link){INFINITY, (uint32_t)point};
        const Link *list = forest->lists + point * forest->listed;
        for (size_t i = 0; i < forest->listed && list[i].length < way->length; i++)
            if (components[list[i].point] != components[point])
                consider(forest, point, list[i], way);
    }
    return STATUS_OK;
}

/* Returns the length of the point's shortest way out, if that is below `bound`, and otherwise `bound`. */
static float search_exit(Forest *forest, PointSearch *search, size_t point, float bound) {
    Link best = {bound};
    point_search_start(search, forest->matrix, forest->index->rows[point]);
    while (best.length > forest->floors[point] && point_search_next(search, best.length))
        while (search->found) {
            size_t lane = take_lane(&search->found);
            consider(forest, point, (Link){search->squared[lane], (uint32_t)(search->first + lane)}, &best);
        }
    if (best.length < bound)
        forest->exits[point] = best;
    forest->floors[point] = longer(forest->floors[point], best.length);
    return best.length;
}

/* Bounds are shared within a chunk only, so that ties fall the same way on any number of threads. */
static Status exit_by_search(void *context, Chunk chunk) {
    Forest *forest = context;
    PointSearch *search = &forest->searches[chunk.worker];
    search->groups = &forest->components;
    search->skipped_group = -1;
    float bound = 0;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        uint32_t point = forest->members.members[i];
        int32_t component = forest->components.of_points[point];
        if (component != search->skipped_group)
            bound = component == forest->largest ? 0 : forest->bounds[component];
        search->skipped_group = component;
        if (forest->floors[point] < bound)
            bound = search_exit(forest, search, point, bound);
    }
    return STATUS_OK;
}

static void pick_exits(Forest *forest) {
    for (size_t component = 0; component < forest->members.count; component++)
        forest->bounds[component] = INFINITY;
    for (uint32_t point = 0; point < forest->index->count; point++) {
        int32_t component = forest->components.of_points[point];
        if (forest->exits[point].length < forest->bounds[component]) {
            forest->bounds[component] = forest->exits[point].length;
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
    TRY(parallel_for(run, forest->index->count, 16 * POINT_CHUNK, exit_by_list, forest));
    pick_exits(forest);
    TRY(parallel_for(run, forest->index->count, POINT_CHUNK, exit_by_search, forest));
    pick_exits(forest);
    const uint32_t *rows = forest->index->rows;
    for (size_t component = 0; component < forest->members.count; component++) {
        if (component == (size_t)forest->largest)
            continue;
        uint32_t point = forest->leaving[component];
        Link way = forest->exits[point];
        uint32_t from = find_root(forest->parents, point), to = find_root(forest->parents, way.point);
        if (from == to)
            continue;
        forest->parents[from] = to;
        edges[(*edge_count)++] = (Edge){rows[point], rows[way.point], sqrt(way.length)};
    }
    return STATUS_OK;
}

static Status plant(const Run *run, Arena *arena, Forest *forest) {
    size_t points = forest->index->count;
    TRY(point_searches_create(run, arena, forest->index, &forest->searches));
    TRY(point_groups_create(arena, forest->index, &forest->components));
    TRY(ALLOC(arena, forest->nearest, run_threads(run) * (forest->sought + LANE_COUNT)));
    TRY(ALLOC(arena, forest->lists, points * forest->listed));
    TRY(ALLOC(arena, forest->cores, points));
    TRY(ALLOC(arena, forest->floors, points));
    TRY(ALLOC(arena, forest->exits, points));
    TRY(ALLOC(arena, forest->bounds, points));
    TRY(ALLOC(arena, forest->leaving, points));
    TRY(ALLOC(arena, forest->parents, points));
    for (uint32_t point = 0; point < points; point++)
        forest->parents[point] = point;
    return parallel_for(run, points, POINT_CHUNK, list_neighbours, forest);
}

Status spanning_tree(const Run *run, const Matrix *matrix, const PointIndex *index, size_t min_samples,
                     Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Forest forest = {.matrix = matrix, .index = index, .min_samples = min_size(min_samples, index->count)};
    size_t wanted = max_size(index->columns <= FEW_COLUMNS ? SHORT_LIST : LONG_LIST, min_samples + 1);
    forest.sought = min_size(wanted, index->count);
    forest.listed = min_size(forest.sought, LONG_LIST);
    TRY(plant(run, &scratch, &forest));
    for (size_t edge_count = 0; edge_count + 1 < index->count;) {
        double halvings = log((double)(index->count - edge_count)) / log((double)index->count);
        run_progress(run, 1 - halvings / 2);
        TRY(join_components(run, &forest, edges, &edge_count));
    }
    return STATUS_OK;
}

size_t spanning_tree_memory(size_t rows) {
    return rows * (LONG_LIST * sizeof(Link) + 64);
}
