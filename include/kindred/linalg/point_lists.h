/* Short lists of each point's nearest, from which most later searches can be answered. */
#pragma once

#include "kindred/linalg/point_index.h"

typedef struct {
    float length; /* infinite in a list's empty places */
    uint32_t point;
} Link;

/* Keeps list[count] sorted, dropping its last. A link that is no shorter than that is ignored. */
static inline void list_insert(Link *list, size_t count, Link link) {
    size_t place = count - 1;
    if (!(link.length < list[place].length))
        return;
    for (; place > 0 && list[place - 1].length > link.length; place--)
        list[place] = list[place - 1];
    list[place] = link;
}

/* Fills lists[index->count][listed] with each point's nearest, itself among them, by squared distance. If
 * `ranked` is not NULL, fills it with each point's squared distance to its `rank`th nearest. */
Status point_lists_find(const Run *run, const Matrix *matrix, const PointIndex *index, size_t listed,
                        Link *lists, size_t rank, float *ranked);
