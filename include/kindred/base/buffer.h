/* Growable bytes. A failed append is remembered, so a run of them needs one check at its end. */
#pragma once

#include "kindred/base/str.h"

/* Starts as {0}. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

/* Makes room for `extra` more bytes. */
Status buffer_reserve(Buffer *buffer, size_t extra);

/* Lengthens by `size` unset bytes and returns them, or NULL. */
static inline void *buffer_extend(Buffer *buffer, size_t size) {
    if ((!buffer->data || buffer->capacity - buffer->length < size) &&
        buffer_reserve(buffer, size) != STATUS_OK)
        return NULL;
    buffer->length += size;
    return buffer->data + buffer->length - size;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    void *target = buffer_extend(buffer, size);
    if (target && size)
        memcpy(target, bytes, size);
}

static inline void buffer_append_str(Buffer *buffer, Str text) {
    buffer_append(buffer, text.data, text.length);
}

static inline Str buffer_str(const Buffer *buffer) {
    return (Str){buffer->data ? buffer->data : "", buffer->length};
}

/* Leaves a NUL after the text, not counted in the length. */
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

Status buffer_status(const Buffer *buffer);

/* Hands the bytes to `arena` without a copy and empties the buffer. NULL, with the error set, on failure. */
void *buffer_finish(Buffer *buffer, Arena *arena);

void buffer_free(Buffer *buffer);

/* A Buffer as an array of `Type`. */
#define BUFFER_PUSH(buffer, Type, value) buffer_append((buffer), (Type[1]){value}, sizeof(Type))
#define BUFFER_ITEMS(buffer, Type) ((Type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, Type) ((buffer)->length / sizeof(Type))
#define BUFFER_FINISH(buffer, arena, pointer)                                                                \
    (((pointer) = buffer_finish((buffer), (arena))) ? STATUS_OK : STATUS_NO_MEMORY)
