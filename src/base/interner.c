/* Open addressing. A slot holds 32 bits of the hash above the id plus one, so that most misses and all
 * rehashing never touch the strings. */
#include "kindred/base/interner.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

#include <stdlib.h>

enum { BATCH = 64, COMPARED_AT_ONCE = 32 /* by memcmp(), however short the string */ };

static uint64_t *find_slot(const Interner *interner, Str text, uint32_t hash) {
    size_t mask = interner->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint64_t slot = interner->slots[at];
        if (!slot || (slot >> 32 == hash && str_equal(interner_get(interner, (uint32_t)slot - 1), text)))
            return &interner->slots[at];
    }
}

static Status grow(Interner *interner) {
    size_t slot_count = interner->slot_count ? 2 * interner->slot_count : 64;
    uint64_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return FAIL_NO_MEMORY();
    claim_pages((char *)slots, slot_count * sizeof *slots);
    for (size_t old = 0; old < interner->slot_count; old++) {
        uint64_t slot = interner->slots[old];
        size_t at = (slot >> 32) & (slot_count - 1);
        while (slot && slots[at])
            at = (at + 1) & (slot_count - 1);
        if (slot)
            slots[at] = slot;
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = slot_count;
    return STATUS_OK;
}

static inline Status add_hashed(Interner *interner, Str text, uint32_t hash, uint32_t *id) {
    if (2 * interner->count >= interner->slot_count)
        TRY(grow(interner));
    uint64_t *slot = find_slot(interner, text, hash);
    if (!*slot) {
        Str copy;
        TRY(str_copy(&interner->bytes, text, &copy));
        BUFFER_PUSH(&interner->strings, Str, copy);
        TRY(buffer_status(&interner->strings));
        *slot = (uint64_t)hash << 32 | ++interner->count;
    }
    *id = (uint32_t)*slot - 1;
    return STATUS_OK;
}

static uint32_t find_hashed(const Interner *interner, Str text, uint32_t hash) {
    return interner->count ? (uint32_t)*find_slot(interner, text, hash) - 1 : INTERNER_ABSENT;
}

Status interner_add(Interner *interner, Str text, uint32_t *id) {
    return add_hashed(interner, text, (uint32_t)str_hash(text, 0), id);
}

uint32_t interner_find(const Interner *interner, Str text) {
    return find_hashed(interner, text, (uint32_t)str_hash(text, 0));
}

/* A look-up in a large table misses the cache three times: for its slot, its Str and its bytes. Taking each
 * step for a whole batch lets those waits overlap. Inline, because GCC drops a call that only prefetches. */
KERNEL_INLINE void hash_and_prefetch(const Interner *interner, const Str *texts, size_t count,
                                     uint32_t *hashes) {
    for (size_t i = 0; i < count; i++)
        hashes[i] = (uint32_t)str_hash(texts[i], 0);
    if (!interner->count)
        return;
    const Str *strings = BUFFER_ITEMS(&interner->strings, Str), *likely[BATCH];
    size_t mask = interner->slot_count - 1;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&interner->slots[hashes[i] & mask]);
    for (size_t i = 0; i < count; i++) {
        uint64_t slot = interner->slots[hashes[i] & mask];
        likely[i] = strings + ((uint32_t)slot - 1) * ((slot != 0) & (slot >> 32 == hashes[i]));
        __builtin_prefetch(likely[i]);
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(likely[i]->data);
        __builtin_prefetch(likely[i]->data + COMPARED_AT_ONCE - 1);
    }
}

Status interner_add_many(Interner *interner, const Str *texts, size_t count, uint32_t *ids) {
    uint32_t hashes[BATCH];
    for (size_t i = 0; i < count; i++) {
        if (i % BATCH == 0)
            hash_and_prefetch(interner, texts + i, min_size(BATCH, count - i), hashes);
        TRY(add_hashed(interner, texts[i], hashes[i % BATCH], &ids[i]));
    }
    return STATUS_OK;
}

void interner_find_many(const Interner *interner, const Str *texts, size_t count, uint32_t *ids) {
    uint32_t hashes[BATCH];
    for (size_t i = 0; i < count; i++) {
        if (i % BATCH == 0)
            hash_and_prefetch(interner, texts + i, min_size(BATCH, count - i), hashes);
        ids[i] = find_hashed(interner, texts[i], hashes[i % BATCH]);
    }
}

void interner_free(Interner *interner) {
    free(interner->slots);
    buffer_free(&interner->strings);
    arena_free(&interner->bytes);
    *interner = (Interner){0};
}

Status str_map_add(StrMap *map, Str key, MapValue initial, MapValue **value) {
    uint32_t id;
    TRY(buffer_reserve(&map->values, sizeof initial));
    TRY(interner_add(&map->keys, key, &id));
    if (id == BUFFER_COUNT(&map->values, MapValue))
        BUFFER_PUSH(&map->values, MapValue, initial);
    *value = &BUFFER_ITEMS(&map->values, MapValue)[id];
    return STATUS_OK;
}

MapValue *str_map_find(const StrMap *map, Str key) {
    uint32_t id = interner_find(&map->keys, key);
    return id == INTERNER_ABSENT ? NULL : &BUFFER_ITEMS(&map->values, MapValue)[id];
}

void str_map_free(StrMap *map) {
    interner_free(&map->keys);
    buffer_free(&map->values);
}
