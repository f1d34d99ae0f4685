/* The few shortest of many links. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    float length; /* infinite in a list's empty places */
    uint32_t point;
} Link;

/* Keeps list[count] sorted, dropping its last. A link that is no shorter than that is ignored. O(count). */
static inline void list_insert(Link *list, size_t count, Link link) {
    size_t place = count - 1;
    if (!(link.length < list[place].length))
        return;
    for (; place > 0 && list[place - 1].length > link.length; place--)
        list[place] = list[place - 1];
    list[place] = link;
}

/* Moves the `wanted` shortest of links[count] to the front, in any order. O(count). */
void links_select(Link *links, size_t count, size_t wanted);

/* Finds the `rank`th shortest of a stream of links, in constant time for each. */
typedef struct {
    Link *held; /* [2 rank] */
    size_t rank, count;
    float bound; /* starts infinite; no link this long is needed */
} Ranking;

/* Keeps the `rank` shortest, of which there must be that many, and returns the longest: the new bound. */
float ranking_trim(Ranking *ranking);

static inline void ranking_add(Ranking *ranking, Link link) {
    if (!(link.length < ranking->bound))
        return;
    ranking->held[ranking->count++] = link;
    if (ranking->count == 2 * ranking->rank)
        ranking_trim(ranking);
}
