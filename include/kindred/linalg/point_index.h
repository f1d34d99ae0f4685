/* Exact searches for the rows near a point, by Euclidean distance, in linear memory.
 *
 * Dense rows are ordered so that each panel of sixteen is compact, under a tree of bounding boxes with
 * sixteen children a node. A search skips far boxes, and where none is far it is a plain vectorized scan.
 * Sparse rows are kept by column, and a search walks the columns that the query holds, in double precision.
 *
 * The index calls its rows points and numbers them in its own order. */
#pragma once

#include "kindred/linalg/simd_panels.h"
#include "kindred/linalg/top_k.h"

enum { INDEX_LEVEL_LIMIT = 8 };

typedef struct {
    size_t count, columns;
    uint32_t *rows; /* [count]: the row of the matrix that each point is */

    /* Dense. Box i of level 0 bounds panel i, and box i of a higher level bounds panel i of the one below. */
    Panels points;
    size_t levels;
    size_t level_starts[INDEX_LEVEL_LIMIT + 1]; /* each level's first box; multiples of LANE_COUNT */
    Panels lows, highs;

    /* Sparse. */
    Matrix by_column;
    double *norms; /* squared, [count] */
} PointIndex;

/* Refuses values so large that distances between rows would overflow. */
Status points_check_range(const Matrix *matrix);

/* Fills middle[columns] with the medians of a sample of the dense rows: an origin about which floats hold the
 * rows' differences. One far row would drag a mean away from all the others. */
void sample_medians(const Matrix *matrix, float *middle);

/* Over rows[count] of `matrix`, or all of them if `rows` is NULL. O(stored log count). */
Status point_index_build(const Run *run, Arena *arena, const Matrix *matrix, const uint32_t *rows,
                         size_t count, PointIndex *index);
size_t point_index_memory(size_t rows, size_t columns, size_t stored, bool sparse);

/* Dense only. Boxes grow and never shrink, so after many changes a new index is faster. */
void point_index_move(PointIndex *index, size_t point, const float *values);
void point_index_remove(PointIndex *index, size_t point);

/* Saves all but `rows`. Dense: index.count, index.columns and the panels index.points, index.lows and
 * index.highs (f32). Sparse: index.count, index.columns, the matrix index.by_column and index.norms (f64). */
Status point_index_save(const PointIndex *index, Bundle *bundle);
Status point_index_load(const Bundle *bundle, PointIndex *index);

/* Lets a search pass over the points of one group. */
typedef struct {
    int32_t *of_points; /* [round_up_to_lanes(count)], set by the caller; not negative */
    int32_t *of_boxes;  /* the group of all that is inside, or -1 */
} PointGroups;

Status point_groups_create(Arena *arena, const PointIndex *index, PointGroups *groups);

/* Call after changing `of_points`. */
void point_groups_update(const PointIndex *index, PointGroups *groups);

/* Sixteen boxes on a search's way down. */
typedef struct {
    float gaps[LANE_COUNT]; /* squared */
    size_t first, nearest;
    unsigned open; /* those not yet entered */
} BoxVisit;

/* One thread's search. What it found last is the points first + lane, for each lane in `found`. */
typedef struct {
    size_t first;
    unsigned found;
    float squared[LANE_COUNT];

    /* The caller may set these two before a start. */
    const PointGroups *groups;
    int32_t skipped_group;

    const PointIndex *index;
    const float *query;
    size_t level;
    BoxVisit path[INDEX_LEVEL_LIMIT];
    double *products;
    float *distances;
    size_t next_point;
} PointSearch;

/* One for each of run_threads(). */
Status point_searches_create(const Run *run, Arena *arena, const PointIndex *index, PointSearch **searches);

/* `queries` is sparse if and only if the index is. */
void point_search_start(PointSearch *search, const Matrix *queries, size_t row);

/* Finds more points whose squared distance is below `bound`, near ones early. False when none is left. The
 * bound may fall from call to call, but not rise. */
bool point_search_next(PointSearch *search, float bound);

/* Fills squared[round_up_to_lanes(count)] with the squared distance to every point, then infinities. */
Status point_search_all(const Run *run, PointSearch *search, const Matrix *queries, size_t row,
                        float *squared);

enum { POINT_BATCH_LIMIT = 128 };

/* Searches from several of the index's own points, best of all from ones that lie close together. */
typedef struct {
    const Matrix *matrix; /* the one that was indexed */
    const uint32_t *points;
    size_t count;
    const PointGroups *groups; /* if set, each passes over its own group */
    void *context;
    float (*bound)(void *context, size_t member); /* may only fall; 0 ends that member's search */
    void (*visit)(void *context, size_t member, PointSearch *found);
} PointBatch;

/* Wide points are read from memory once for the whole batch. */
void point_search_batch(PointSearch *search, const PointBatch *batch);

/* Fills lists[index->count][listed] with each point's nearest, itself among them, by squared distance. If
 * `ranked` is not NULL, fills it with each point's squared distance to its `rank`th nearest. */
Status point_index_knn(const Run *run, const Matrix *matrix, const PointIndex *index, size_t listed,
                       Neighbour *lists, size_t rank, float *ranked);
