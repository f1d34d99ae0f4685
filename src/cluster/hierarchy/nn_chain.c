/* The nearest-neighbour chain (Benzecri 1982; Muellner 2011): follow nearest neighbours until two clusters
 * choose each other, and merge those. These linkages never bring a merged cluster nearer to a third than its
 * parts were, so the rest of the chain stays good and the result is that of merging the closest pair each
 * time. */
#include "linkage.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* Only the block with the least cost is read twice. */
void partner_improve(const float *costs, size_t count, Partner *best) {
    enum { BLOCK = 1024 };
    size_t found = count;
    for (size_t begin = 0; begin < count; begin += BLOCK) {
        float least = vector_least(costs + begin, min_size(BLOCK, count - begin));
        if (least < best->cost) {
            best->cost = least;
            found = begin;
        }
    }
    if (found < count)
        best->cluster = (uint32_t)(found + vector_least_index(costs + found, min_size(BLOCK, count - found)));
}

static uint32_t next_living(const Agglomeration *agglomeration, uint32_t *turn) {
    do
        *turn = *turn + 1 < agglomeration->count ? *turn + 1 : 0;
    while (agglomeration->sizes[*turn] == 0);
    return *turn;
}

Status nn_chain(const Run *run, const Agglomeration *agglomeration, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Partner *chain; /* each with its cost to the one before */
    bool *chained;
    TRY(ALLOC(&scratch, chain, agglomeration->count));
    TRY(ALLOC(&scratch, chained, agglomeration->count));
    double *sizes = agglomeration->sizes;
    size_t length = 0;
    uint32_t kept = 0, turn = 0;
    for (size_t merges = 0; merges + 1 < agglomeration->count;) {
        TRY(run_check(run));
        if (length == 0)
            chain[length++] =
                (Partner){agglomeration->in_turn ? next_living(agglomeration, &turn) : kept, INFINITY};
        Partner tip = chain[length - 1], best = tip;
        chained[tip.cluster] = true;
        TRY(agglomeration->improve(agglomeration->clusters, tip.cluster, &best));
        /* Only rounding can make an earlier link look nearer than the last one. */
        if (!chained[best.cluster]) {
            chain[length++] = best;
            continue;
        }
        if (length < 2)
            return FAIL(STATUS_INTERNAL, "internal", "A cluster has no finite distance to any other.");
        length -= 2;
        uint32_t other = chain[length].cluster;
        kept = sizes[other] >= sizes[tip.cluster] ? other : tip.cluster;
        uint32_t dropped = kept == other ? tip.cluster : other;
        edges[merges] = (Edge){kept, dropped};
        TRY(agglomeration->merge(agglomeration->clusters, kept, dropped, tip.cost, &edges[merges].length));
        sizes[kept] += sizes[dropped];
        sizes[dropped] = 0;
        chained[kept] = false;
        run_progress(run, (double)++merges / (double)agglomeration->count);
    }
    return STATUS_OK;
}
