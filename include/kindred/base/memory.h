/* Memory has an owner: an Arena, which frees all that it gave out at once.
 *
 * A function takes an `Arena *` for what it returns and keeps its own for scratch:
 *
 *     SCOPED(arena_free) Arena scratch = {0};
 *     TRY(ALLOC(&scratch, distances, rows));
 */
#pragma once

#include "kindred/base/status.h"

#include <stddef.h>

#define SCOPED(release) __attribute__((cleanup(release)))
#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct ArenaBlock ArenaBlock;

/* Starts as {0}. One thread at a time. */
typedef struct {
    ArenaBlock *blocks;
    char *spare;
    size_t spare_size;
    size_t size; /* bytes taken from the system */
} Arena;

/* Zeroed and overflow-checked; 64-byte aligned from 256 bytes up. NULL, with the error set, on failure. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

/* Takes over a malloc'ed block, which is freed even on failure. */
Status arena_own(Arena *arena, void *block);

/* Moves all of `donor` into `arena`; pointers stay good. */
void arena_absorb(Arena *arena, Arena *donor);

/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

/* For a block about to be filled: if it is large, faulting in small pages can cost more than the filling. */
void prefer_huge_pages(char *start, size_t bytes);

/* For a zeroed block that will be read before it is written, as a hash table is. Each of its pages would
 * otherwise fault twice, and the second fault interrupts every core that the process runs on. */
void claim_pages(char *start, size_t bytes);

#define ALLOC(arena, pointer, count)                                                                         \
    (((pointer) = arena_alloc((arena), (count), sizeof *(pointer))) ? STATUS_OK : STATUS_NO_MEMORY)
#define COPY(arena, pointer, items, count)                                                                   \
    (((pointer) = arena_copy((arena), (items), (count), sizeof *(pointer))) ? STATUS_OK : STATUS_NO_MEMORY)
