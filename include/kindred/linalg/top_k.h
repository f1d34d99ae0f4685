/* Keeping the k nearest of many neighbours. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    float distance; /* infinite in a list's empty places */
    uint32_t point;
} Neighbour;

/* Keeps list[count] sorted, dropping its last. One that is no nearer than that is ignored. O(count). */
static inline void top_k_insert(Neighbour *list, size_t count, Neighbour neighbour) {
    size_t place = count - 1;
    if (!(neighbour.distance < list[place].distance))
        return;
    for (; place > 0 && list[place - 1].distance > neighbour.distance; place--)
        list[place] = list[place - 1];
    list[place] = neighbour;
}

/* Moves the `wanted` nearest of neighbours[count] to the front, in any order. O(count). */
void quickselect(Neighbour *neighbours, size_t count, size_t wanted);

/* Finds the `rank`th nearest of a stream of neighbours, in constant time for each. */
typedef struct {
    Neighbour *held; /* [2 rank] */
    size_t rank, count;
    float bound; /* starts infinite; none this far is needed */
} KthNearest;

/* Keeps the `rank` nearest, of which there must be that many, and returns their greatest distance: the new
 * bound. */
float kth_nearest_trim(KthNearest *kth);

static inline void kth_nearest_add(KthNearest *kth, Neighbour neighbour) {
    if (!(neighbour.distance < kth->bound))
        return;
    kth->held[kth->count++] = neighbour;
    if (kth->count == 2 * kth->rank)
        kth_nearest_trim(kth);
}
