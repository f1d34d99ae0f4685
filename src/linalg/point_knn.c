/* Each indexed point's few nearest neighbours, from which most later searches can be answered. */
#include "kindred/linalg/point_index.h"

#include "kindred/base/parallel.h"

#include <math.h>

typedef struct {
    const Run *run;
    const Matrix *matrix;
    PointSearch *searches;
    size_t listed, rank;
    Neighbour *lists;
    float *ranked;
    Neighbour *held; /* [threads][POINT_BATCH_LIMIT][2 rank], or NULL if the lists reach that rank */
} Listing;

typedef struct {
    Neighbour *lists;
    size_t listed;
    bool ranks;
    KthNearest kths[POINT_BATCH_LIMIT];
} Gathering;

static float farthest_kept(void *context, size_t member) {
    const Gathering *gathering = context;
    if (gathering->ranks)
        return gathering->kths[member].bound;
    return gathering->lists[(member + 1) * gathering->listed - 1].distance;
}

static void keep_nearest(void *context, size_t member, PointSearch *search) {
    Gathering *gathering = context;
    for (unsigned found = search->found; found;) {
        size_t lane = take_lane(&found);
        Neighbour neighbour = {search->squared[lane], (uint32_t)(search->first + lane)};
        top_k_insert(gathering->lists + member * gathering->listed, gathering->listed, neighbour);
        if (gathering->ranks)
            kth_nearest_add(&gathering->kths[member], neighbour);
    }
}

static Status list_chunk(void *context, Chunk chunk) {
    const Listing *listing = context;
    PointSearch *search = &listing->searches[chunk.worker];
    size_t count = chunk.end - chunk.begin, listed = listing->listed, rank = listing->rank;
    Gathering gathering = {listing->lists + chunk.begin * listed, listed, listing->held != NULL};
    uint32_t points[POINT_BATCH_LIMIT];
    for (size_t member = 0; member < count; member++) {
        points[member] = (uint32_t)(chunk.begin + member);
        if (gathering.ranks)
            gathering.kths[member] = (KthNearest){
                listing->held + (chunk.worker * POINT_BATCH_LIMIT + member) * 2 * rank, rank, 0, INFINITY};
    }
    for (size_t i = 0; i < count * listed; i++)
        gathering.lists[i] = (Neighbour){INFINITY};
    point_search_batch(
        search, &(PointBatch){listing->matrix, points, count, NULL, &gathering, farthest_kept, keep_nearest});
    for (size_t member = 0; listing->ranked && member < count; member++)
        listing->ranked[chunk.begin + member] = gathering.ranks
                                                    ? kth_nearest_trim(&gathering.kths[member])
                                                    : gathering.lists[member * listed + rank - 1].distance;
    run_progress(listing->run, (double)chunk.end / (double)search->index->count);
    return STATUS_OK;
}

Status point_index_knn(const Run *run, const Matrix *matrix, const PointIndex *index, size_t listed,
                       Neighbour *lists, size_t rank, float *ranked) {
    SCOPED(arena_free) Arena scratch = {0};
    Listing listing = {run, matrix, NULL, listed, rank, lists, ranked};
    TRY(point_searches_create(run, &scratch, index, &listing.searches));
    if (rank > listed)
        TRY(ALLOC(&scratch, listing.held, run_threads(run) * POINT_BATCH_LIMIT * 2 * rank));
    return parallel_for(run, index->count, POINT_BATCH_LIMIT, list_chunk, &listing);
}
