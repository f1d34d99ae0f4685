/* Memory for yajl and libxml2, which crash or spin when an allocation fails: a failure jumps out of them. */
#pragma once

#include "kindred/base/memory.h"

#include <setjmp.h>

typedef struct {
    Arena arena;
    jmp_buf exhausted;
} ParserMemory;

/* Like realloc(), from a ParserMemory, which keeps every block until its arena is freed. */
void *parser_realloc(void *memory, void *old, size_t size);

static inline void *parser_malloc(void *memory, size_t size) {
    return parser_realloc(memory, NULL, size);
}

static inline void parser_keep(UNUSED void *memory, UNUSED void *block) {}
