#include "kindred/base/memory.h"

#include "kindred/base/str.h"

#include <stdlib.h>
#include <sys/mman.h>

struct ArenaBlock {
    ArenaBlock *next;
    void *owned; /* a foreign block to free with this one */
};

enum { CACHE_LINE = 64, PAGE = 4096, SHARED_BLOCK = 32 * 1024, HUGE_FROM = 4 << 20 };

/* AddressSanitizer sees only whole blocks, so under it nothing shares one. */
#ifdef __SANITIZE_ADDRESS__
enum { SHARED_BELOW = 0 };
#else
enum { SHARED_BELOW = 256 };
#endif

static char *align_up(char *address, size_t alignment) {
    return address + (-(uintptr_t)address & (alignment - 1));
}

void prefer_huge_pages(char *start, size_t bytes) {
    if (bytes >= HUGE_FROM)
        madvise(align_up(start, PAGE), (bytes - PAGE) / PAGE * PAGE, MADV_HUGEPAGE);
}

void claim_pages(char *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += PAGE)
        ((volatile char *)start)[at] = 0;
}

static char *add_block(Arena *arena, size_t bytes) {
    ArenaBlock *block = calloc(1, sizeof *block + CACHE_LINE + bytes);
    if (!block) {
        (void)FAIL_NO_MEMORY();
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    arena->size += bytes;
    char *start = align_up((char *)(block + 1), CACHE_LINE);
    prefer_huge_pages(start, bytes);
    return start;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        (void)FAIL_NO_MEMORY();
        return NULL;
    }
    if (bytes + 1 > SHARED_BELOW)
        return add_block(arena, bytes);

    size_t alignment = size == 1 ? 1 : sizeof(double);
    if (arena->spare_size < bytes + alignment) {
        size_t block_size = arena->size < SHARED_BLOCK ? PAGE : SHARED_BLOCK;
        char *block = add_block(arena, block_size);
        if (!block)
            return NULL;
        arena->spare = block;
        arena->spare_size = block_size;
    }
    char *start = align_up(arena->spare, alignment);
    arena->spare_size -= (size_t)(start + bytes - arena->spare);
    arena->spare = start + bytes;
    return start;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

Status str_copy(Arena *arena, Str text, Str *copy) {
    char *bytes = NULL;
    if (text.data) {
        TRY(ALLOC(arena, bytes, text.length + 1));
        memcpy(bytes, text.data, text.length);
    }
    *copy = (Str){bytes, text.length};
    return STATUS_OK;
}

Status arena_own(Arena *arena, void *block) {
    if (!add_block(arena, 0)) {
        free(block);
        return STATUS_NO_MEMORY;
    }
    arena->blocks->owned = block;
    return STATUS_OK;
}

void arena_absorb(Arena *arena, Arena *donor) {
    ArenaBlock **end = &donor->blocks;
    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    arena->blocks = donor->blocks;
    arena->size += donor->size;
    *donor = (Arena){0};
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block->owned);
        free(block);
    }
    *arena = (Arena){0};
}
