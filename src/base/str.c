#include "kindred/base/str.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"

#include <stdlib.h>
#include <unicode/utf8.h>

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

int str_compare(Str a, Str b) {
    size_t shared = min_size(a.length, b.length);
    /* A search is mostly decided by the first byte, which is not worth a call. */
    if (shared && *a.data != *b.data)
        return (unsigned char)*a.data - (unsigned char)*b.data;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

int str_compare_items(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

/* By the first eight bytes in linear time, then each run of ties in full. */
Status str_sort_items(void *items, size_t count, size_t size) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *keys;
    uint32_t *order;
    char *unsorted, *sorted = items;
    TRY(ALLOC(&scratch, keys, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(COPY(&scratch, unsorted, items, count * size));
    for (size_t i = 0; i < count; i++) {
        Str text;
        memcpy(&text, unsorted + i * size, sizeof text);
        for (size_t at = 0; at < min_size(text.length, sizeof *keys); at++)
            keys[i] |= (uint64_t)(unsigned char)text.data[at] << (56 - 8 * at);
    }
    TRY(sort_by_key(keys, count, order));
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        for (; end < count && keys[order[end]] == keys[order[begin]]; end++)
            memcpy(sorted + end * size, unsorted + order[end] * size, size);
        if (end - begin > 1)
            qsort(sorted + begin * size, end - begin, size, str_compare_items);
    }
    return STATUS_OK;
}

const Str *str_find_sorted(const Str *strings, size_t count, Str wanted) {
    return count ? bsearch(&wanted, strings, count, sizeof *strings, str_compare_items) : NULL;
}

uint64_t str_hash(Str text, uint64_t seed) {
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}

void str_copy_valid(char *target, size_t size, Str text) {
    size_t written = 0;
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        UChar32 character;
        U8_NEXT((const uint8_t *)text.data, at, text.length, character);
        Str piece = character > 0 ? (Str){text.data + start, at - start} : STR("?");
        if (written + piece.length >= size)
            break;
        memcpy(target + written, piece.data, piece.length);
        written += piece.length;
    }
    target[written] = '\0';
}
