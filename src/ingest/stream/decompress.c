/* The body's bytes a chunk at a time, unpacked if they are compressed, and counted against the limit. */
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

static Status unzip_chunk(TextStream *stream) {
    stream->bytes.length = 0;
    TRY(buffer_reserve(&stream->bytes, STREAM_CHUNK));
    while (stream->bytes.length < STREAM_CHUNK) {
        if (!stream->pending.length) {
            TRY(read_chunk(stream, &stream->zipped));
            stream->pending = buffer_str(&stream->zipped);
        }
        if ((stream->bytes_ended = stream->codec.is_whole && !stream->pending.length))
            break;
        TRY(codec_step(&stream->codec, &stream->pending, &stream->bytes, STREAM_CHUNK));
    }
    return STATUS_OK;
}

Status decompress_next(TextStream *stream) {
    const IngestRequest *request = stream->request;
    if (request->run)
        TRY(run_check(request->run));
    if (stream->codec.kind) {
        TRY(unzip_chunk(stream));
    } else {
        TRY(read_chunk(stream, &stream->bytes));
        stream->bytes_ended = stream->offset == stream->request->body.size;
    }
    return unpacked_count(request, &stream->unzipped, stream->bytes.length);
}

Status unpacked_count(const IngestRequest *request, uint64_t *total, uint64_t bytes) {
    if (!__builtin_add_overflow(*total, bytes, total) && *total <= request->limits.body_bytes)
        return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "body_too_large",
                "The input holds more than %" PRIu64 " bytes once unzipped. Split it.",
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
    char header[CODEC_HEADER_SIZE] = {0};
    TRY(ingest_body_read(body, 0, min_size(sizeof header, body->size), header));
    TRY(unpacked_count(stream->request, &(uint64_t){0}, codec_declared_size(header)));
    return codec_open(&stream->codec, declared ? CODEC_GZIP : codec_by_header(header));
}
