/* Strings are sorted by their first eight bytes in linear time, and then each run of ties in full. */
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/base/str.h"

#include <stdlib.h>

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
