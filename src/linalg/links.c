#include "kindred/linalg/links.h"

#include "kindred/base/random.h"

#include <math.h>

/* Moves the links that are shorter than `bound` to the front, without branching, and counts them. */
static size_t partition(Link *links, size_t count, float bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Link link = links[i];
        links[i] = links[below];
        links[below] = link;
        below += link.length < bound;
    }
    return below;
}

/* Quickselect. */
void links_select(Link *links, size_t count, size_t wanted) {
    Random random = {count};
    while (wanted > 0 && wanted < count) {
        float pivot = links[random_below(&random, count)].length;
        size_t below = partition(links, count, pivot);
        if (below == 0) {
            below = partition(links, count, nextafterf(pivot, INFINITY));
            if (wanted <= below)
                return;
        }
        if (wanted < below) {
            count = below;
        } else {
            links += below;
            count -= below;
            wanted -= below;
        }
    }
}

float ranking_trim(Ranking *ranking) {
    links_select(ranking->held, ranking->count, ranking->rank);
    ranking->count = ranking->rank;
    ranking->bound = -INFINITY;
    for (const Link *link = ranking->held; link < ranking->held + ranking->count; link++)
        ranking->bound = link->length > ranking->bound ? link->length : ranking->bound;
    return ranking->bound;
}
