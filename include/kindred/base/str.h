/* A borrowed run of bytes, UTF-8 unless said otherwise. It may hold NULs and need not end in one. */
#pragma once

#include "kindred/base/memory.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *data; /* NULL means absent, which is not the same as empty */
    size_t length;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})

/* For "%.*s" in messages; long values are cut. */
#define STR_ARG(text) (int)((text).length < 120 ? (text).length : 120), ((text).data ? (text).data : "")

static inline Str str_from(const char *text) {
    return (Str){text, text ? strlen(text) : 0};
}

static inline bool str_equal(Str a, Str b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

/* By bytes, which for UTF-8 is by code point. */
int str_compare(Str a, Str b);

/* The same for qsort() and bsearch(), on items that are a Str or start with one. */
int str_compare_items(const void *a, const void *b);

/* Sorts such items of `size` bytes, several times quicker than qsort(). */
Status str_sort_items(void *items, size_t count, size_t size);

/* In strings sorted by str_compare(); NULL when absent. */
const Str *str_find_sorted(const Str *strings, size_t count, Str wanted);

/* XXH3: the same on every machine, so it may be stored. */
uint64_t str_hash(Str text, uint64_t seed);

/* The copy ends in a NUL. An absent string stays absent. */
Status str_copy(Arena *arena, Str text, Str *copy);

/* Copies into `size` bytes, with a NUL, cutting between characters and writing '?' for ill-formed bytes. */
void str_copy_valid(char *target, size_t size, Str text);
