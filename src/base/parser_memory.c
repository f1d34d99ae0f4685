#include "kindred/base/parser_memory.h"

#include "kindred/base/numbers.h"

#include <string.h>

void *parser_realloc(void *context, void *old, size_t size) {
    ParserMemory *memory = context;
    /* The size goes before the bytes, for the next call to copy by. */
    size_t *block = arena_alloc(&memory->arena, size / sizeof *block + 2, sizeof *block);
    if (!block)
        longjmp(memory->exhausted, 1);
    block[0] = size;
    return old ? memcpy(block + 1, old, min_size(size, ((size_t *)old)[-1])) : block + 1;
}
