/* The body's bytes a chunk at a time, unzipped if they are gzip or deflate, and counted against the limit. */
#include "text_stream.h"

#include "kindred/base/numbers.h"

#include <inttypes.h>
#include <strings.h>

static Status read_chunk(TextStream *stream, Buffer *chunk) {
    TRY(buffer_reserve(chunk, STREAM_CHUNK - chunk->length));
    chunk->length = min_size(STREAM_CHUNK, stream->request->body.size - stream->offset);
    stream->offset += chunk->length;
    return ingest_body_read(&stream->request->body, stream->offset - chunk->length, chunk->length,
                            chunk->data);
}

/* Members may follow one another, as `cat a.gz b.gz` leaves them. */
static Status unzip_chunk(TextStream *stream) {
    z_stream *zip = &stream->zip;
    stream->bytes.length = 0;
    TRY(buffer_reserve(&stream->bytes, STREAM_CHUNK));
    zip->next_out = (Bytef *)stream->bytes.data;
    for (zip->avail_out = STREAM_CHUNK; zip->avail_out;) {
        if (!zip->avail_in) {
            TRY(read_chunk(stream, &stream->zipped));
            zip->next_in = (Bytef *)stream->zipped.data;
            zip->avail_in = (uInt)stream->zipped.length;
        }
        if ((stream->bytes_ended = stream->member_ended && !zip->avail_in))
            break;
        if (stream->member_ended)
            inflateReset(zip);
        int result = inflate(zip, Z_NO_FLUSH);
        stream->member_ended = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return FAIL_NO_MEMORY();
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(STATUS_MALFORMED, "malformed_gzip", "The body is not whole, valid gzip: %s.",
                        zip->msg ? zip->msg : "it is cut short");
    }
    stream->bytes.length = STREAM_CHUNK - zip->avail_out;
    return STATUS_OK;
}

Status decompress_next(TextStream *stream) {
    const IngestRequest *request = stream->request;
    if (request->run)
        TRY(run_check(request->run));
    if (stream->gzipped) {
        TRY(unzip_chunk(stream));
    } else {
        TRY(read_chunk(stream, &stream->bytes));
        stream->bytes_ended = stream->offset == stream->request->body.size;
    }
    return stream_count_bytes(stream, stream->bytes.length);
}

Status stream_count_bytes(TextStream *stream, size_t bytes) {
    const IngestRequest *request = stream->request;
    stream->unzipped += bytes;
    if (stream->unzipped <= request->limits.body_bytes)
        return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "body_too_large",
                "The body holds more than %" PRIu64 " bytes once unzipped. Send it in several uploads.",
                request->limits.body_bytes);
}

Status decompress_start(TextStream *stream) {
    const IngestBody *body = &stream->request->body;
    const char *encoding =
        body->content_encoding && *body->content_encoding ? body->content_encoding : "identity";
    bool declared = strcasecmp(encoding, "identity") != 0;
    if (declared && strcasecmp(encoding, "gzip") != 0 && strcasecmp(encoding, "x-gzip") != 0 &&
        strcasecmp(encoding, "deflate") != 0)
        return FAIL(STATUS_UNSUPPORTED, "unsupported_encoding",
                    "Content-Encoding `%.80s` is not taken. Send the body as it is, or with gzip.", encoding);
    char magic[4] = {0};
    TRY(ingest_body_read(body, 0, min_size(sizeof magic, body->size), magic));
    if (memcmp(magic, "PK\3\4", 4) == 0 || memcmp(magic, "\xd0\xcf\x11\xe0", 4) == 0)
        return FAIL(
            STATUS_UNSUPPORTED, "unsupported_media_type",
            "The body is a zip archive or a workbook. Send the file inside it, or the sheet saved as CSV.");
    if (!declared && memcmp(magic, "\x1f\x8b", 2) != 0)
        return STATUS_OK;
    if (inflateInit2(&stream->zip, MAX_WBITS + 32) != Z_OK)
        return FAIL_NO_MEMORY();
    stream->gzipped = true;
    return STATUS_OK;
}
