/* Bytes of any length in bounded memory: what outgrows the buffer moves to a file without a name. */
#pragma once

#include "kindred/base/buffer.h"

/* Starts as {.folder = ...}. Append to `buffer`, and call spool_settle() every so often. */
typedef struct {
    const char *folder;
    Buffer buffer; /* the bytes that follow those in the file */
    bool has_file;
    int file;
    size_t file_length;
} Spool;

/* Moves the buffer to the file if it has grown large. Reports a failed append too. */
Status spool_settle(Spool *spool);

/* Moves the buffer to the file, which then exists even if empty. The file's offset stays at 0. */
Status spool_flush(Spool *spool);

/* Calls `visit` on all the bytes, in order, a piece at a time. */
Status spool_read(const Spool *spool, Status (*visit)(void *context, Str piece), void *context);

static inline size_t spool_length(const Spool *spool) {
    return spool->file_length + spool->buffer.length;
}

/* Leaves the spool empty and usable. */
void spool_free(Spool *spool);
