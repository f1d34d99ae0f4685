/* The parts of stored results that were read lately, unpacked and shared between requests. */
#pragma once

#include "kindred/base/memory.h"

typedef struct ModelCache ModelCache;

/* Keeps about `bytes`, and the latest few parts whatever their size. */
Status model_cache_create(size_t bytes, ModelCache **cache);
void model_cache_free(ModelCache *cache);

/* Lets go of the parts that nobody has read for a while. */
void model_cache_expire(ModelCache *cache);
