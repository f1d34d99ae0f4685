#include "kindred/linalg/top_k.h"

#include "kindred/base/random.h"

#include <math.h>

/* Moves the neighbours that are nearer than `bound` to the front, without branching, and counts them. */
static size_t partition(Neighbour *neighbours, size_t count, float bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Neighbour neighbour = neighbours[i];
        neighbours[i] = neighbours[below];
        neighbours[below] = neighbour;
        below += neighbour.distance < bound;
    }
    return below;
}

/* Quickselect. */
void quickselect(Neighbour *neighbours, size_t count, size_t wanted) {
    Random random = {count};
    while (wanted > 0 && wanted < count) {
        float pivot = neighbours[random_below(&random, count)].distance;
        size_t below = partition(neighbours, count, pivot);
        if (below == 0) {
            below = partition(neighbours, count, nextafterf(pivot, INFINITY));
            if (wanted <= below)
                return;
        }
        if (wanted < below) {
            count = below;
        } else {
            neighbours += below;
            count -= below;
            wanted -= below;
        }
    }
}

float kth_nearest_trim(KthNearest *kth) {
    quickselect(kth->held, kth->count, kth->rank);
    kth->count = kth->rank;
    kth->bound = -INFINITY;
    for (const Neighbour *neighbour = kth->held; neighbour < kth->held + kth->count; neighbour++)
        kth->bound = neighbour->distance > kth->bound ? neighbour->distance : kth->bound;
    return kth->bound;
}
