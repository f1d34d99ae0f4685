/* The bytes of an upload, and what their sender says about them. */
#pragma once

#include "kindred/base/str.h"

/* `bytes` if present, else `size` bytes of a regular file, read with pread (maybe twice). */
typedef struct {
    Str bytes;
    int descriptor;
    uint64_t size;
    uint64_t start;               /* how many bytes come before those, in the memory or the file */
    const char *content_type;     /* the header's value, or NULL */
    const char *content_encoding; /* likewise */
    const char *file_name;        /* or NULL; its extension tells the format */
} IngestBody;

Status ingest_body_read(const IngestBody *body, uint64_t offset, size_t size, char *target);

enum { HEADER_VALUE_SIZE = 256 };

/* The value of `name` in a header such as `text/csv; charset="utf-8"`. False when it is not there. */
bool ingest_header_parameter(const char *header, const char *name, char value[HEADER_VALUE_SIZE]);
