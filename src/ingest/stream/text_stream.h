/* A body as a sliding window of valid UTF-8: decompress.c unzips it, and text_stream.c converts it from
 * its character set. In a large body, both are done ahead of the reader. */
#pragma once

#include "codecs.h"
#include "read_ahead.h"

#include "kindred/ingest/ingest.h"

#include <unicode/ucnv.h>

enum { STREAM_CHUNK = 128 * 1024 };

/* Starts as {0}, and may not move once it is open. */
typedef struct {
    const IngestRequest *request;

    /* These belong to `ahead` until the text has ended. */
    uint64_t offset, unzipped;
    bool bytes_ended;
    Codec codec;
    Buffer zipped, bytes;
    Str pending; /* the part of `zipped` that the codec has not had */
    const char *charset;
    UConverter *from, *to;
    UChar pivot[1024], *pivot_read, *pivot_write;
    bool has_bad_bytes; /* right after what was converted last */

    ReadAhead ahead;
    Buffer window; /* a NUL follows it */
    size_t at;     /* what is before this may be dropped */
    size_t dropped_lines;
    uint64_t repeated; /* bytes that the reader has used again, which count against the limit too */
    bool ended;
} TextStream;

/* Leaves the window holding the start of the text, without its byte-order mark. */
Status stream_open(TextStream *stream, const IngestRequest *request);

/* Drops what is before `at` and appends more, or sets `ended`. */
Status stream_fill(TextStream *stream);

/* Adds to `*total`, and fails if that passes the limit on the body. */
Status unpacked_count(const IngestRequest *request, uint64_t *total, uint64_t bytes);

/* Looks at the byte after the text too. */
size_t count_line_ends(const char *text, size_t length);

/* The line, from 1, of a place in the window. */
size_t stream_line(const TextStream *stream, size_t at);

void stream_close(TextStream *stream);

static inline Str stream_rest(const TextStream *stream) {
    return (Str){stream->window.data + stream->at, stream->window.length - stream->at};
}

/* decompress.c: decompress_next() leaves the next chunk in `bytes`. */
Status decompress_start(TextStream *stream);
Status decompress_next(TextStream *stream);
