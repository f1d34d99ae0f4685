#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/point_index.h"

#include <math.h>

/* Values that one thread scans before sharing is worth its cost. */
enum { SCAN_CHUNK = 1 << 19 };

/* From this width a search waits on memory, and boxes seldom spare it much. */
enum { WIDE_FROM = 32, TILE = 4 };

Status point_groups_create(Arena *arena, const PointIndex *index, PointGroups *groups) {
    TRY(ALLOC(arena, groups->of_points, round_up_to_lanes(index->count)));
    return ALLOC(arena, groups->of_boxes, index->lows.rows);
}

void point_groups_update(const PointIndex *index, PointGroups *groups) {
    const int32_t *children = groups->of_points;
    size_t count = index->count;
    for (size_t level = 0; level < index->levels; level++) {
        int32_t *parents = groups->of_boxes + index->level_starts[level];
        for (size_t child = 0; child < count; child++) {
            int32_t *parent = &parents[child / LANE_COUNT];
            *parent = child % LANE_COUNT == 0 || *parent == children[child] ? children[child] : -1;
        }
        children = parents;
        count = panel_count(count);
    }
}

Status point_searches_create(const Run *run, Arena *arena, const PointIndex *index, PointSearch **searches) {
    TRY(ALLOC(arena, *searches, run_threads(run)));
    for (PointSearch *search = *searches; search < *searches + run_threads(run); search++) {
        search->index = index;
        if (index->norms) {
            TRY(ALLOC(arena, search->products, index->count));
            TRY(ALLOC(arena, search->distances, round_up_to_lanes(index->count)));
        }
    }
    return STATUS_OK;
}

/* Norms and products add the same exact terms in the same order, so copies are exactly zero apart. */
KERNEL static void sparse_distances(PointSearch *search, const Matrix *queries, size_t row, float *squared) {
    const PointIndex *index = search->index;
    double *products = search->products, norm = 0;
    for (size_t entry = queries->starts[row]; entry < queries->starts[row + 1]; entry++) {
        double value = queries->values[entry];
        norm += value * value;
        const Matrix *by_column = &index->by_column;
        size_t end = by_column->starts[queries->indices[entry] + 1];
        for (size_t i = by_column->starts[queries->indices[entry]]; i < end; i++)
            products[by_column->indices[i]] += value * by_column->values[i];
    }
    for (size_t point = 0; point < index->count; point++) {
        float distance = (float)(norm + index->norms[point] - 2 * products[point]);
        squared[point] = distance > 0 ? distance : 0;
        products[point] = 0;
    }
    for (size_t point = index->count; point % LANE_COUNT; point++)
        squared[point] = INFINITY;
}

KERNEL_INLINE void skip_group(const int32_t *groups, int32_t skipped, float *squared) {
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++)
        squared[i] = groups[i] == skipped ? INFINITY : squared[i];
}

/* Goes down to the sixteen boxes of `level` from `first` on, and measures how far each is. */
KERNEL_INLINE void open_boxes(PointSearch *search, size_t level, size_t first, float bound) {
    const PointIndex *index = search->index;
    size_t box = index->level_starts[level] + first;
    const float *lows = panels_row(&index->lows, box), *highs = panels_row(&index->highs, box);
    float gaps[LANE_COUNT] = {0};
    for (size_t column = 0; column < index->columns; column++, lows += LANE_COUNT, highs += LANE_COUNT) {
        float value = search->query[column];
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++) {
            float closest = value > lows[i] ? value : lows[i];
            closest = closest < highs[i] ? closest : highs[i];
            gaps[i] += (closest - value) * (closest - value);
        }
    }
    if (search->groups)
        skip_group(search->groups->of_boxes + box, search->skipped_group, gaps);

    size_t nearest = 0;
    float least = INFINITY;
    unsigned open = lanes_below(gaps, bound);
    for (unsigned rest = open; rest;) {
        size_t lane = take_lane(&rest);
        nearest = gaps[lane] < least ? lane : nearest;
        least = gaps[lane] < least ? gaps[lane] : least;
    }
    search->level = level;
    search->path[level].first = first;
    search->path[level].nearest = nearest;
    search->path[level].open = open;
    memcpy(search->path[level].gaps, gaps, sizeof gaps);
}

KERNEL void point_search_start(PointSearch *search, const Matrix *queries, size_t row) {
    if (search->products) {
        sparse_distances(search, queries, row, search->distances);
        search->next_point = 0;
    } else {
        search->query = matrix_row(queries, row);
        open_boxes(search, search->index->levels - 1, 0, INFINITY);
    }
}

KERNEL_INLINE bool offer(PointSearch *search, size_t first, float *squared, float bound) {
    if (search->groups)
        skip_group(search->groups->of_points + first, search->skipped_group, squared);
    unsigned found = lanes_below(squared, bound);
    if (!found)
        return false;
    search->first = first;
    search->found = found;
    memcpy(search->squared, squared, sizeof search->squared);
    return true;
}

KERNEL_INLINE bool next_sparse(PointSearch *search, float bound) {
    for (size_t first = search->next_point; first < search->index->count; first += LANE_COUNT)
        if (offer(search, first, search->distances + first, bound)) {
            search->next_point = first + LANE_COUNT;
            return true;
        }
    return false;
}

/* Takes the nearest box first, and then the others as they come. */
static inline size_t take_box(unsigned *open, size_t nearest) {
    size_t lane = *open >> nearest & 1 ? nearest : (size_t)__builtin_ctz(*open);
    *open &= ~(1U << lane);
    return lane;
}

KERNEL bool point_search_next(PointSearch *search, float bound) {
    if (search->products)
        return next_sparse(search, bound);
    const Panels points = search->index->points;
    for (size_t level = search->level; level < search->index->levels; level = search->level) {
        BoxVisit *visit = &search->path[level];
        unsigned open = visit->open & lanes_below(visit->gaps, bound);
        if (open && level > 0) {
            open_boxes(search, level - 1, (visit->first + take_box(&open, visit->nearest)) * LANE_COUNT,
                       bound);
            visit->open = open;
            continue;
        }
        while (open) {
            size_t first = (visit->first + take_box(&open, visit->nearest)) * LANE_COUNT;
            float squared[LANE_COUNT];
            panel_squared_distances(panels_row(&points, first), search->query, points.columns, squared);
            if (offer(search, first, squared, bound)) {
                visit->open = open;
                return true;
            }
        }
        search->level++;
    }
    return false;
}

/* The lanes are the outer loop, so that the sums stay in registers of any width. */
KERNEL_INLINE void tile_distances(const float *panel, const float *const *queries, size_t columns,
                                  float squared[TILE][LANE_COUNT]) {
    const float *first = queries[0], *second = queries[1], *third = queries[2], *fourth = queries[3];
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++) {
        float a = 0, b = 0, c = 0, d = 0;
        size_t column = 0;
        do {
            float value = panel[column * LANE_COUNT + i];
            a += (value - first[column]) * (value - first[column]);
            b += (value - second[column]) * (value - second[column]);
            c += (value - third[column]) * (value - third[column]);
            d += (value - fourth[column]) * (value - fourth[column]);
        } while (++column < columns);
        squared[0][i] = a;
        squared[1][i] = b;
        squared[2][i] = c;
        squared[3][i] = d;
    }
}

static inline void take_member(PointSearch *search, const PointBatch *batch, size_t member) {
    uint32_t point = batch->points[member];
    search->skipped_group = batch->groups ? batch->groups->of_points[point] : 0;
}

static inline const float *member_values(const PointSearch *search, const PointBatch *batch, size_t member) {
    return matrix_row(batch->matrix, search->index->rows[batch->points[member]]);
}

/* Measures one panel against members[count], a tile of them at a time. */
KERNEL_INLINE void scan_for_members(PointSearch *search, const PointBatch *batch, size_t first,
                                    const uint8_t *members, size_t count) {
    const Panels points = search->index->points;
    for (size_t begin = 0; begin < count; begin += TILE) {
        const float *queries[TILE];
        float squared[TILE][LANE_COUNT];
        for (size_t i = 0; i < TILE; i++)
            queries[i] = member_values(search, batch, members[min_size(begin + i, count - 1)]);
        tile_distances(panels_row(&points, first), queries, points.columns, squared);
        for (size_t i = begin; i < min_size(begin + TILE, count); i++) {
            take_member(search, batch, members[i]);
            if (offer(search, first, squared[i - begin], batch->bound(batch->context, members[i])))
                batch->visit(batch->context, members[i], search);
        }
    }
}

/* Searches the sixteen panels from `first_panel` on, each for the members that come near its box. */
KERNEL static void search_family(PointSearch *search, const PointBatch *batch, size_t first_panel) {
    uint8_t members[LANE_COUNT][POINT_BATCH_LIMIT] = {0};
    size_t counts[LANE_COUNT] = {0};
    for (size_t member = 0; member < batch->count; member++) {
        float bound = batch->bound(batch->context, member);
        if (bound == 0)
            continue;
        take_member(search, batch, member);
        search->query = member_values(search, batch, member);
        open_boxes(search, 0, first_panel, bound);
        while (search->path[0].open) {
            size_t lane = take_lane(&search->path[0].open);
            members[lane][counts[lane]++] = (uint8_t)member;
        }
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        scan_for_members(search, batch, (first_panel + lane) * LANE_COUNT, members[lane], counts[lane]);
}

void point_search_batch(PointSearch *search, const PointBatch *batch) {
    const PointIndex *index = search->index;
    search->groups = batch->groups;
    if (!search->products && index->columns >= WIDE_FROM) {
        /* Outwards from the batch's own family, so that its bounds fall early. */
        size_t families = panel_count(panel_count(index->count));
        size_t own = batch->count ? batch->points[0] / LANE_COUNT / LANE_COUNT : 0;
        for (size_t step = 0; step < families; step++) {
            size_t family = (step % 2 ? own + (step + 1) / 2 : own + families - step / 2) % families;
            search_family(search, batch, family * LANE_COUNT);
        }
        return;
    }
    for (size_t member = 0; member < batch->count; member++) {
        float bound = batch->bound(batch->context, member);
        if (bound == 0)
            continue;
        take_member(search, batch, member);
        point_search_start(search, batch->matrix, index->rows[batch->points[member]]);
        for (; point_search_next(search, bound); bound = batch->bound(batch->context, member))
            batch->visit(batch->context, member, search);
    }
}

typedef struct {
    const Panels *points;
    const float *query;
    float *squared;
} Scan;

KERNEL static Status scan_panels(void *context, Chunk chunk) {
    const Scan scan = *(const Scan *)context;
    const Panels points = *scan.points;
    for (size_t first = chunk.begin * LANE_COUNT; first < chunk.end * LANE_COUNT; first += LANE_COUNT)
        panel_squared_distances(panels_row(&points, first), scan.query, points.columns, scan.squared + first);
    return STATUS_OK;
}

Status point_search_all(const Run *run, PointSearch *search, const Matrix *queries, size_t row,
                        float *squared) {
    const PointIndex *index = search->index;
    if (search->products) {
        sparse_distances(search, queries, row, squared);
        return STATUS_OK;
    }
    Scan scan = {&index->points, matrix_row(queries, row), squared};
    size_t chunk_size = chunk_count(SCAN_CHUNK, index->columns * LANE_COUNT);
    return parallel_for(run, panel_count(index->count), chunk_size, scan_panels, &scan);
}
