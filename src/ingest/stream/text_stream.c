#include "text_stream.h"

#include "kindred/base/numbers.h"

size_t count_line_ends(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t block = 0; block < length; block += 240) {
        uint8_t in_block = 0; /* narrow, so that the loop is vectorized byte-wide */
        for (size_t i = block, end = min_size(block + 240, length); i < end; i++)
            in_block += (uint8_t)((text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n')));
        lines += in_block;
    }
    return lines;
}

size_t stream_line(const TextStream *stream, size_t at) {
    return 1 + stream->dropped_lines +
           count_line_ends(stream->window.data, min_size(at, stream->window.length));
}

static Status convert(TextStream *stream, size_t skipped, Buffer *text, bool *is_last) {
    const char *next = stream->bytes.data + skipped, *end = stream->bytes.data + stream->bytes.length;
    UErrorCode error;
    do {
        TRY(buffer_reserve(text, (size_t)(end - next) + 64));
        char *target = text->data + text->length;
        error = U_ZERO_ERROR;
        ucnv_convertEx(stream->to, stream->from, &target, text->data + text->capacity - 1, &next, end,
                       stream->pivot, &stream->pivot_read, &stream->pivot_write,
                       stream->pivot + COUNT_OF(stream->pivot), false, stream->bytes_ended, &error);
        text->length = (size_t)(target - text->data);
    } while (error == U_BUFFER_OVERFLOW_ERROR);
    stream->has_bad_bytes = U_FAILURE(error);
    *is_last = stream->bytes_ended || stream->has_bad_bytes;
    return STATUS_OK;
}

/* ASCII between whole characters of UTF-8, which ICU would copy a byte at a time. */
static bool needs_no_converting(const TextStream *stream) {
    if (ucnv_getType(stream->from) != UCNV_UTF8 || ucnv_toUCountPending(stream->from, &(UErrorCode){0}))
        return false;
    uint8_t bits = 0;
    for (size_t i = 0; i < stream->bytes.length; i++)
        bits |= (uint8_t)stream->bytes.data[i];
    return bits < 0x80;
}

static Status convert_next(void *context, Buffer *text, bool *is_last) {
    TextStream *stream = context;
    TRY(decompress_next(stream));
    if (!needs_no_converting(stream))
        return convert(stream, 0, text, is_last);
    Buffer spare = *text;
    *text = stream->bytes;
    stream->bytes = spare;
    *is_last = stream->bytes_ended;
    return STATUS_OK;
}

/* After text has been added to the window, which has room for the NUL. */
static Status end_window(TextStream *stream) {
    stream->window.data[stream->window.length] = '\0';
    if (!stream->ended || !stream->has_bad_bytes)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_MALFORMED, "invalid_charset", "charset",
        "Line %zu has bytes that are not %s. Name the file's character set with `charset=`, such "
        "as charset=windows-1252, or save it as UTF-8.",
        stream_line(stream, stream->window.length), stream->charset);
}

Status stream_fill(TextStream *stream) {
    if (stream->ended)
        return STATUS_OK;
    Buffer *window = &stream->window;
    /* A last carriage return stays, until it is known whether a line feed follows. */
    size_t dropped = stream->at - (stream->at && window->data[stream->at - 1] == '\r');
    stream->dropped_lines += count_line_ends(window->data, dropped);
    window->length -= dropped;
    memmove(window->data, window->data + dropped, window->length);
    stream->at -= dropped;
    Str text;
    TRY(read_ahead_next(&stream->ahead, &text, &stream->ended));
    TRY(buffer_reserve(window, text.length + 1));
    buffer_append_str(window, text);
    return end_window(stream);
}

static Status start_converting(TextStream *stream) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t mark_size = 0;
    const char *name =
        ucnv_detectUnicodeSignature(stream->bytes.data, (int32_t)stream->bytes.length, &mark_size, &error);
    char declared[HEADER_VALUE_SIZE];
    /* ICU also knows marks that are part of what follows them, and UTF-7's is plain ASCII. */
    if (!name || strncmp(name, "UTF-", 4) != 0 || strcmp(name, "UTF-7") == 0) {
        mark_size = 0;
        name = stream->request->options->charset;
    }
    if (!name)
        name = ingest_header_parameter(stream->request->body.content_type, "charset", declared) ? declared
                                                                                                : "UTF-8";
    /* ICU would look for any other name among files. */
    if (ucnv_countAliases(name, &error))
        stream->from = ucnv_open(name, &error);
    if (error == U_MEMORY_ALLOCATION_ERROR)
        return FAIL_NO_MEMORY();
    if (!stream->from)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "charset",
                          "`charset` must name a character set, such as utf-8 or windows-1252, not `%.80s`.",
                          name);
    stream->to = ucnv_open("UTF-8", &error);
    ucnv_setToUCallBack(stream->from, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
    ucnv_setFromUCallBack(stream->to, UCNV_FROM_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
    stream->charset = ucnv_getName(stream->from, &error);
    stream->pivot_read = stream->pivot_write = stream->pivot;
    if (U_FAILURE(error))
        return FAIL_NO_MEMORY();
    TRY(convert(stream, (size_t)mark_size, &stream->window, &stream->ended));
    return end_window(stream);
}

Status stream_open(TextStream *stream, const IngestRequest *request) {
    stream->request = request;
    stream->ahead = (ReadAhead){convert_next, stream};
    TRY(decompress_start(stream));
    TRY(decompress_next(stream));
    TRY(start_converting(stream));
    /* UTF-16 without its mark can be valid UTF-8, and would be stored with a zero after each letter. */
    if (memchr(stream->window.data, '\0', min_size(stream->window.length, 8)))
        return FAIL_FIELD(
            STATUS_MALFORMED, "invalid_charset", "charset",
            "Line 1 has zero bytes, so it is not text in %s. Name the file's character set with "
            "`charset=`, such as charset=utf-16le.",
            stream->charset);
    return STATUS_OK;
}

void stream_close(TextStream *stream) {
    read_ahead_close(&stream->ahead);
    codec_close(&stream->codec);
    ucnv_close(stream->from);
    ucnv_close(stream->to);
    buffer_free(&stream->zipped);
    buffer_free(&stream->bytes);
    buffer_free(&stream->window);
    *stream = (TextStream){0};
}
