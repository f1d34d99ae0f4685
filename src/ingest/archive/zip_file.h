/* A zip file, which a workbook is too, read in place through libzip. */
#pragma once

#include "../stream/read_ahead.h"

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

/* Starts as {0}, and may not move once it is open. */
typedef struct {
    ZipFile *zip;
    uint64_t left; /* of the size that it declares */
    uint32_t crc;
    zip_file_t *file;
    struct inflate_state *isal; /* if `file` gives the bytes still deflated */
    Buffer deflated;
    ReadAhead ahead;
} ZipMember;

/* A member that would take the upload past its limit is refused before any of it is unpacked. */
Status zip_member_open(ZipMember *member, ZipFile *zip, uint64_t index);

/* `*piece` lasts until the next call, and is empty at the end. */
Status zip_member_next(ZipMember *member, Str *piece);
void zip_member_close(ZipMember *member);
