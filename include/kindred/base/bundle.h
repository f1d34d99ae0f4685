/* Named arrays: the form in which whatever was computed is stored and loaded.
 *
 * A bundle borrows what is put in it, and whoever reads one borrows from it in turn. Array names and
 * shapes are part of the stored format (docs/internals/storage.md).
 */
#pragma once

#include "kindred/base/str.h"

/* The numbers are stored. */
typedef enum {
    ARRAY_U8 = 1,
    ARRAY_I32 = 2,
    ARRAY_U32 = 3,
    ARRAY_I64 = 4,
    ARRAY_U64 = 5,
    ARRAY_F32 = 6,
    ARRAY_F64 = 7,
} ArrayType;

typedef struct NamedArray {
    const char *name;
    ArrayType type;
    size_t count;
    const void *data;
    struct NamedArray *next;
} NamedArray;

/* Starts as {.arena = where its list lives}. */
typedef struct {
    Arena *arena;
    NamedArray *arrays;
} Bundle;

size_t array_item_size(ArrayType type);

/* Replaces an array of the same name. Copies the name but not the data. */
Status bundle_put(Bundle *bundle, const char *name, ArrayType type, const void *data, size_t count);

/* For values that live on the stack. */
Status bundle_put_copy(Bundle *bundle, const char *name, ArrayType type, const void *data, size_t count);
Status bundle_put_size(Bundle *bundle, const char *name, size_t value);
Status bundle_put_strings(Bundle *bundle, const char *name, const Str *strings, size_t count);

/* Puts every array of `part`, with `prefix` before its name. */
Status bundle_put_all(Bundle *bundle, const char *prefix, const Bundle *part);

/* The reverse: the arrays whose names start with `prefix`, without it. */
Status bundle_part(const Bundle *bundle, const char *prefix, Bundle *part);

/* NULL when absent. */
const NamedArray *bundle_find(const Bundle *bundle, const char *name);

/* These fail as STATUS_DAMAGED when the array is missing or of another type or length. */
void *bundle_get(const Bundle *bundle, const char *name, ArrayType type, size_t count);
Status bundle_get_size(const Bundle *bundle, const char *name, size_t *value);
Status bundle_get_strings(const Bundle *bundle, const char *name, Arena *arena, size_t count, Str **strings);

#define ARRAY_TYPE_OF(pointer)                                                                               \
    _Generic(*(pointer), uint8_t                                                                             \
             : ARRAY_U8, int32_t                                                                             \
             : ARRAY_I32, uint32_t                                                                           \
             : ARRAY_U32, int64_t                                                                            \
             : ARRAY_I64, uint64_t                                                                           \
             : ARRAY_U64, float                                                                              \
             : ARRAY_F32, double                                                                             \
             : ARRAY_F64)
#define BUNDLE_PUT(bundle, name, pointer, count)                                                             \
    bundle_put((bundle), (name), ARRAY_TYPE_OF(pointer), (pointer), (count))
#define BUNDLE_GET(bundle, name, pointer, count)                                                             \
    (((pointer) = bundle_get((bundle), (name), ARRAY_TYPE_OF(pointer), (count))) ? STATUS_OK : STATUS_DAMAGED)
