#include "kindred/base/str.h"

#include "kindred/base/numbers.h"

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
