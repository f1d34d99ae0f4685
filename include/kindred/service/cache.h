/* The parts of stored results that were read lately, unpacked and shared between requests. */
#pragma once

#include "kindred/base/memory.h"

typedef struct Cache Cache;

/* Keeps about `bytes`, and the latest few parts whatever their size. */
Status cache_create(size_t bytes, Cache **cache);
void cache_free(Cache *cache);

/* Lets go of the parts that nobody has read for a while. */
void cache_expire(Cache *cache);
