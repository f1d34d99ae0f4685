#include "kindred/linalg/point_lists.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>

typedef struct {
    const Run *run;
    const Matrix *matrix;
    PointSearch *searches;
    size_t listed, rank, sought;
    Link *lists;
    float *ranked;
    Link *nearest; /* [threads][POINT_BATCH_LIMIT][sought] */
} Listing;

typedef struct {
    Link *nearest;
    size_t sought;
} Gathering;

static float farthest_kept(void *context, size_t member) {
    const Gathering *gathering = context;
    return gathering->nearest[(member + 1) * gathering->sought - 1].length;
}

static void keep_nearest(void *context, size_t member, PointSearch *search) {
    const Gathering *gathering = context;
    for (unsigned found = search->found; found;) {
        size_t lane = take_lane(&found);
        list_insert(gathering->nearest + member * gathering->sought, gathering->sought,
                    (Link){search->squared[lane], (uint32_t)(search->first + lane)});
    }
}

static Status list_chunk(void *context, Chunk chunk) {
    const Listing *listing = context;
    PointSearch *search = &listing->searches[chunk.worker];
    size_t count = chunk.end - chunk.begin, sought = listing->sought;
    Gathering gathering = {listing->nearest + chunk.worker * POINT_BATCH_LIMIT * sought, sought};
    uint32_t points[POINT_BATCH_LIMIT];
    for (size_t member = 0; member < count; member++)
        points[member] = (uint32_t)(chunk.begin + member);
    for (size_t i = 0; i < count * sought; i++)
        gathering.nearest[i] = (Link){INFINITY};
    point_search_batch(
        search, &(PointBatch){listing->matrix, points, count, NULL, &gathering, farthest_kept, keep_nearest});
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        const Link *nearest = gathering.nearest + (point - chunk.begin) * sought;
        memcpy(listing->lists + point * listing->listed, nearest, listing->listed * sizeof *nearest);
        if (listing->ranked)
            listing->ranked[point] = nearest[listing->rank - 1].length;
    }
    run_progress(listing->run, (double)chunk.end / (double)search->index->count);
    return STATUS_OK;
}

Status point_lists_find(const Run *run, const Matrix *matrix, const PointIndex *index, size_t listed,
                        Link *lists, size_t rank, float *ranked) {
    SCOPED(arena_free) Arena scratch = {0};
    Listing listing = {run, matrix, NULL, listed, rank, max_size(listed, rank), lists, ranked};
    TRY(point_searches_create(run, &scratch, index, &listing.searches));
    TRY(ALLOC(&scratch, listing.nearest, run_threads(run) * POINT_BATCH_LIMIT * listing.sought));
    return parallel_for(run, index->count, POINT_BATCH_LIMIT, list_chunk, &listing);
}
