#include "kindred/base/bundle.h"

#include <stdio.h>

enum { NAME_SIZE = 160 };

size_t array_item_size(ArrayType type) {
    if (type == ARRAY_U8)
        return 1;
    return type == ARRAY_I32 || type == ARRAY_U32 || type == ARRAY_F32 ? 4 : 8;
}

const NamedArray *bundle_find(const Bundle *bundle, const char *name) {
    const NamedArray *array = bundle->arrays;
    while (array && strcmp(array->name, name) != 0)
        array = array->next;
    return array;
}

Status bundle_put(Bundle *bundle, const char *name, ArrayType type, const void *data, size_t count) {
    NamedArray **link = &bundle->arrays;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        NamedArray *added;
        TRY(ALLOC(bundle->arena, added, 1));
        TRY(COPY(bundle->arena, added->name, name, strlen(name) + 1));
        *link = added;
    }
    /* An empty array needs an address, since bundle_get() fails with NULL. */
    static const uint64_t nothing;
    (*link)->type = type;
    (*link)->count = count;
    (*link)->data = count ? data : &nothing;
    return STATUS_OK;
}

Status bundle_put_copy(Bundle *bundle, const char *name, ArrayType type, const void *data, size_t count) {
    void *copy = arena_copy(bundle->arena, data, count, array_item_size(type));
    return copy ? bundle_put(bundle, name, type, copy, count) : STATUS_NO_MEMORY;
}

Status bundle_put_size(Bundle *bundle, const char *name, size_t value) {
    return bundle_put_copy(bundle, name, ARRAY_U64, &(uint64_t){value}, 1);
}

Status bundle_put_strings(Bundle *bundle, const char *name, const Str *strings, size_t count) {
    uint32_t *lengths;
    uint8_t *bytes;
    size_t total = 0;
    TRY(ALLOC(bundle->arena, lengths, count));
    for (size_t i = 0; i < count; i++)
        total += lengths[i] = (uint32_t)strings[i].length;
    TRY(ALLOC(bundle->arena, bytes, total));
    for (size_t i = 0, at = 0; i < count; at += lengths[i++])
        if (lengths[i])
            memcpy(bytes + at, strings[i].data, lengths[i]);
    char lengths_name[NAME_SIZE];
    snprintf(lengths_name, sizeof lengths_name, "%s.lengths", name);
    TRY(BUNDLE_PUT(bundle, lengths_name, lengths, count));
    return BUNDLE_PUT(bundle, name, bytes, total);
}

Status bundle_put_all(Bundle *bundle, const char *prefix, const Bundle *part) {
    for (const NamedArray *array = part->arrays; array; array = array->next) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", prefix, array->name);
        TRY(bundle_put(bundle, name, array->type, array->data, array->count));
    }
    return STATUS_OK;
}

Status bundle_part(const Bundle *bundle, const char *prefix, Bundle *part) {
    size_t length = strlen(prefix);
    for (const NamedArray *array = bundle->arrays; array; array = array->next)
        if (strncmp(array->name, prefix, length) == 0)
            TRY(bundle_put(part, array->name + length, array->type, array->data, array->count));
    return STATUS_OK;
}

void *bundle_get(const Bundle *bundle, const char *name, ArrayType type, size_t count) {
    const NamedArray *array = bundle_find(bundle, name);
    if (array && array->type == type && array->count == count)
        return (void *)array->data;
    (void)FAIL(STATUS_DAMAGED, "damaged", "The stored array `%s` is missing or has the wrong shape.", name);
    return NULL;
}

Status bundle_get_size(const Bundle *bundle, const char *name, size_t *value) {
    const uint64_t *stored;
    TRY(BUNDLE_GET(bundle, name, stored, 1));
    *value = *stored;
    return STATUS_OK;
}

Status bundle_get_strings(const Bundle *bundle, const char *name, Arena *arena, size_t count, Str **strings) {
    char lengths_name[NAME_SIZE];
    snprintf(lengths_name, sizeof lengths_name, "%s.lengths", name);
    const uint32_t *lengths;
    const uint8_t *bytes;
    size_t total = 0;
    TRY(BUNDLE_GET(bundle, lengths_name, lengths, count));
    for (size_t i = 0; i < count; i++)
        total += lengths[i];
    TRY(BUNDLE_GET(bundle, name, bytes, total));
    TRY(ALLOC(arena, *strings, count));
    for (size_t i = 0, at = 0; i < count; at += lengths[i++])
        (*strings)[i] = (Str){(const char *)bytes + at, lengths[i]};
    return STATUS_OK;
}
