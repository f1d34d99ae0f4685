/* One partition out of many. */
#pragma once

#include "space.h"

/* Fills labels[rows] with the k clusters that agree best with those of several random starts, each of which
 * votes as the embedding leaves it and, where the documents are only text, again as its words refine it. */
Status consensus_find(const Run *run, const Space *space, size_t k, int32_t *labels);

/* How many there are; all may run at once. */
size_t consensus_starts(size_t k);
