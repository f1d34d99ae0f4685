#include "source.h"

#include "kindred/base/numbers.h"

#include <inttypes.h>
#include <strings.h>

static size_t count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t block = 0; block < length; block += 240) {
        uint8_t in_block = 0; /* narrow, so that the loop is vectorized byte-wide */
        for (size_t i = block, end = min_size(block + 240, length); i < end; i++)
            in_block += (uint8_t)((text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n')));
        lines += in_block;
    }
    return lines;
}

size_t source_line(const Source *source, size_t at) {
    return 1 + source->dropped_lines + count_lines(source->window.data, min_size(at, source->window.length));
}

static Status read_chunk(Source *source, Buffer *chunk) {
    TRY(buffer_reserve(chunk, SOURCE_CHUNK - chunk->length));
    chunk->length = min_size(SOURCE_CHUNK, source->request->body.size - source->offset);
    source->offset += chunk->length;
    return ingest_body_read(&source->request->body, source->offset - chunk->length, chunk->length,
                            chunk->data);
}

/* Members may follow one another, as `cat a.gz b.gz` leaves them. */
static Status unzip_chunk(Source *source) {
    z_stream *zip = &source->zip;
    source->bytes.length = 0;
    TRY(buffer_reserve(&source->bytes, SOURCE_CHUNK));
    zip->next_out = (Bytef *)source->bytes.data;
    for (zip->avail_out = SOURCE_CHUNK; zip->avail_out;) {
        if (!zip->avail_in) {
            TRY(read_chunk(source, &source->zipped));
            zip->next_in = (Bytef *)source->zipped.data;
            zip->avail_in = (uInt)source->zipped.length;
        }
        if ((source->bytes_ended = source->member_ended && !zip->avail_in))
            break;
        if (source->member_ended)
            inflateReset(zip);
        int result = inflate(zip, Z_NO_FLUSH);
        source->member_ended = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return FAIL_NO_MEMORY();
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(STATUS_MALFORMED, "malformed_gzip", "The body is not whole, valid gzip: %s.",
                        zip->msg ? zip->msg : "it is cut short");
    }
    source->bytes.length = SOURCE_CHUNK - zip->avail_out;
    return STATUS_OK;
}

static Status next_bytes(Source *source) {
    const IngestRequest *request = source->request;
    if (request->run)
        TRY(run_check(request->run));
    if (source->gzipped) {
        TRY(unzip_chunk(source));
    } else {
        TRY(read_chunk(source, &source->bytes));
        source->bytes_ended = source->offset == source->request->body.size;
    }
    return source_charge(source, source->bytes.length);
}

Status source_charge(Source *source, size_t bytes) {
    const IngestRequest *request = source->request;
    source->unzipped += bytes;
    if (source->unzipped <= request->limits.body_bytes)
        return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "body_too_large",
                "The body holds more than %" PRIu64 " bytes once unzipped. Send it in several uploads.",
                request->limits.body_bytes);
}

static Status convert(Source *source, size_t skipped) {
    Buffer *window = &source->window;
    const char *next = source->bytes.data + skipped, *end = source->bytes.data + source->bytes.length;
    UErrorCode error;
    do {
        TRY(buffer_reserve(window, (size_t)(end - next) + 64));
        char *target = window->data + window->length;
        error = U_ZERO_ERROR;
        ucnv_convertEx(source->to, source->from, &target, window->data + window->capacity - 1, &next, end,
                       source->pivot, &source->pivot_read, &source->pivot_write,
                       source->pivot + COUNT_OF(source->pivot), false, source->bytes_ended, &error);
        window->length = (size_t)(target - window->data);
        *target = '\0';
    } while (error == U_BUFFER_OVERFLOW_ERROR);
    source->ended = source->bytes_ended;
    if (U_SUCCESS(error))
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_MALFORMED, "invalid_charset", "charset",
        "Line %zu has bytes that are not %s. Name the file's character set with `charset=`, such "
        "as charset=windows-1252, or save it as UTF-8.",
        source_line(source, window->length), source->charset);
}

Status source_fill(Source *source) {
    if (source->ended)
        return STATUS_OK;
    Buffer *window = &source->window;
    /* A last carriage return stays, until it is known whether a line feed follows. */
    size_t dropped = source->at - (source->at && window->data[source->at - 1] == '\r');
    source->dropped_lines += count_lines(window->data, dropped);
    window->length -= dropped;
    memmove(window->data, window->data + dropped, window->length);
    source->at -= dropped;
    TRY(next_bytes(source));
    return convert(source, 0);
}

static Status start_unzipping(Source *source) {
    const IngestBody *body = &source->request->body;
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
    if (inflateInit2(&source->zip, MAX_WBITS + 32) != Z_OK)
        return FAIL_NO_MEMORY();
    source->gzipped = true;
    return STATUS_OK;
}

static Status start_converting(Source *source) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t mark_size = 0;
    const char *name =
        ucnv_detectUnicodeSignature(source->bytes.data, (int32_t)source->bytes.length, &mark_size, &error);
    char declared[HEADER_VALUE_SIZE];
    /* ICU also knows marks that are part of what follows them, and UTF-7's is plain ASCII. */
    if (!name || strncmp(name, "UTF-", 4) != 0 || strcmp(name, "UTF-7") == 0) {
        mark_size = 0;
        name = source->request->options->charset;
    }
    if (!name)
        name = ingest_header_parameter(source->request->body.content_type, "charset", declared) ? declared : "UTF-8";
    /* ICU would look for any other name among files. */
    if (ucnv_countAliases(name, &error))
        source->from = ucnv_open(name, &error);
    if (error == U_MEMORY_ALLOCATION_ERROR)
        return FAIL_NO_MEMORY();
    if (!source->from)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "charset",
                          "`charset` must name a character set, such as utf-8 or windows-1252, not `%.80s`.",
                          name);
    source->to = ucnv_open("UTF-8", &error);
    ucnv_setToUCallBack(source->from, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
    ucnv_setFromUCallBack(source->to, UCNV_FROM_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
    source->charset = ucnv_getName(source->from, &error);
    source->pivot_read = source->pivot_write = source->pivot;
    return U_SUCCESS(error) ? convert(source, (size_t)mark_size) : FAIL_NO_MEMORY();
}

Status source_open(Source *source, const IngestRequest *request) {
    source->request = request;
    TRY(start_unzipping(source));
    TRY(next_bytes(source));
    TRY(start_converting(source));
    /* UTF-16 without its mark can be valid UTF-8, and would be stored with a zero after each letter. */
    if (memchr(source->window.data, '\0', min_size(source->window.length, 8)))
        return FAIL_FIELD(
            STATUS_MALFORMED, "invalid_charset", "charset",
            "Line 1 has zero bytes, so it is not text in %s. Name the file's character set with "
            "`charset=`, such as charset=utf-16le.",
            source->charset);
    return STATUS_OK;
}

void source_close(Source *source) {
    if (source->gzipped)
        inflateEnd(&source->zip);
    ucnv_close(source->from);
    ucnv_close(source->to);
    buffer_free(&source->zipped);
    buffer_free(&source->bytes);
    buffer_free(&source->window);
    *source = (Source){0};
}
