/* A zip file, which a workbook is too, read in place through libzip. */
#pragma once

#include "kindred/ingest/ingest.h"

#include <pthread.h>
#include <zip.h>

/* Starts with `request` and `unpacked` set, and may not move once it is open. */
typedef struct {
    const IngestRequest *request;
    uint64_t *unpacked; /* by the whole upload so far */
    zip_t *archive;
    uint64_t offset;
    zip_error_t error;
    pthread_mutex_t
        lock; /* a member may be unpacked ahead while its reader looks for others and reads them */
} ZipFile;

Status zip_file_open(ZipFile *zip);
void zip_file_close(ZipFile *zip);

/* The member's index, whatever the case of its name, or -1. */
int64_t zip_file_find(ZipFile *zip, const char *name);

Status zip_file_stat(ZipFile *zip, uint64_t member, zip_stat_t *stat);

/* Calls `visit` on the member's bytes, a piece at a time, and last on an empty piece. A member that would
 * take the upload past its limit is refused before any of it is unpacked. */
Status zip_file_read(ZipFile *zip, uint64_t index, Status (*visit)(void *context, Str piece), void *context);
