/* A body as a sliding window of valid UTF-8: unzipped and converted. */
#pragma once

#include "kindred/ingest/ingest.h"

#include <unicode/ucnv.h>
#include <zlib.h>

enum { SOURCE_CHUNK = 128 * 1024 };

/* Starts as {0}. */
typedef struct {
    const IngestRequest *request;
    uint64_t offset, unzipped;
    bool gzipped, member_ended, bytes_ended;
    z_stream zip;
    Buffer zipped, bytes;
    const char *charset;
    UConverter *from, *to;
    UChar pivot[1024], *pivot_read, *pivot_write;

    Buffer window; /* a NUL follows it */
    size_t at;     /* what is before this may be dropped */
    size_t dropped_lines;
    bool ended;
} Source;

/* Leaves the window holding the start of the text, without its byte-order mark. */
Status source_open(Source *source, const IngestRequest *request);

/* Drops what is before `at` and appends more, or sets `ended`. */
Status source_fill(Source *source);

/* Counts bytes towards the limit on the body. */
Status source_charge(Source *source, size_t bytes);

/* The line, from 1, of a place in the window. */
size_t source_line(const Source *source, size_t at);

void source_close(Source *source);

static inline Str source_rest(const Source *source) {
    return (Str){source->window.data + source->at, source->window.length - source->at};
}
