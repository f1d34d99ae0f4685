/* Gives each distinct string a number, from 0 in order of arrival. */
#pragma once

#include "kindred/base/buffer.h"

#define INTERNER_ABSENT UINT32_MAX

/* Starts as {0}. Any number of threads may find while none adds. */
typedef struct {
    uint64_t *slots;
    size_t slot_count;
    size_t count;
    Buffer strings;
    Arena bytes;
} Interner;

/* Copies `text` if it is new, in which case `*id` is the count before the call. */
Status interner_add(Interner *interner, Str text, uint32_t *id);
uint32_t interner_find(const Interner *interner, Str text);

/* The same for each of `texts` in turn, but quicker once the interner has outgrown the cache. */
Status interner_add_many(Interner *interner, const Str *texts, size_t count, uint32_t *ids);
void interner_find_many(const Interner *interner, const Str *texts, size_t count, uint32_t *ids);

/* The bytes last as long as the interner, or as the arena that absorbs `bytes`. */
static inline Str interner_get(const Interner *interner, uint32_t id) {
    return BUFFER_ITEMS(&interner->strings, Str)[id];
}

/* All of them, by number, until the next is added. */
static inline const Str *interner_strings(const Interner *interner) {
    return BUFFER_ITEMS(&interner->strings, Str);
}

void interner_free(Interner *interner);

/* Strings, each with a number or a pointer. Starts as {0}. */
typedef struct {
    Interner keys;
    Buffer values;
} StrMap;

typedef union {
    uint64_t number;
    void *pointer;
} MapValue;

/* The key's value, which is `initial` if the key is new. `*value` lasts until the next call. */
Status str_map_add(StrMap *map, Str key, MapValue initial, MapValue **value);
MapValue *str_map_find(const StrMap *map, Str key); /* NULL when absent */
void str_map_free(StrMap *map);
