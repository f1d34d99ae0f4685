/* The compute pool, which all running jobs share.
 *
 * Chunk bounds depend on the count and the chunk size alone. A loop that keeps one partial result a chunk
 * and merges them in chunk order therefore gives the same bits on any number of threads.
 */
#pragma once

#include "kindred/base/run.h"

typedef struct {
    size_t begin, end;
    size_t index;  /* below chunk_count() */
    size_t worker; /* below run_threads(); no two chunks of a loop share it at once, so it can pick scratch */
} Chunk;

typedef Status (*ChunkFunction)(void *context, Chunk chunk);

/* `threads` counts the caller, which works too. */
Status pool_create(size_t threads, Pool **pool);
void pool_destroy(Pool *pool);

size_t run_threads(const Run *run);

static inline size_t chunk_count(size_t count, size_t chunk_size) {
    return (count + chunk_size - 1) / chunk_size;
}

/* Returns the failure of the lowest chunk that failed. Loops may nest. */
Status parallel_for(const Run *run, size_t count, size_t chunk_size, ChunkFunction function, void *context);

/* Makes the calling thread give way to those that answer requests. */
void thread_lower_priority(void);
