#include "kindred/base/buffer.h"

#include "kindred/base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

Status buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->data && buffer->capacity - buffer->length >= extra)
        return STATUS_OK;
    size_t capacity = max_size(max_size(buffer->length + extra, 2 * buffer->capacity), 64);
    char *data = buffer->failed || extra > SIZE_MAX / 4 ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return FAIL_NO_MEMORY();
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return STATUS_OK;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    for (size_t room = 64; buffer_reserve(buffer, room) == STATUS_OK;) {
        size_t free_bytes = buffer->capacity - buffer->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->data + buffer->length, free_bytes, format, arguments);
        va_end(arguments);
        if (length < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)length < free_bytes) {
            buffer->length += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

Status buffer_status(const Buffer *buffer) {
    return buffer->failed ? FAIL_NO_MEMORY() : STATUS_OK;
}

void *buffer_finish(Buffer *buffer, Arena *arena) {
    if (buffer_status(buffer) != STATUS_OK || buffer_reserve(buffer, 0) != STATUS_OK)
        return NULL;
    void *data = buffer->data;
    arena->size += buffer->length;
    *buffer = (Buffer){0};
    return arena_own(arena, data) == STATUS_OK ? data : NULL;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
