/* Finds the file in a multipart form (RFC 7578), as `curl -F` and browsers send it. */
#include "source.h"

#include "kindred/base/numbers.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum { HEADERS_SIZE = 8192 };

Status ingest_body_read(const IngestBody *body, uint64_t offset, size_t size, char *target) {
    if (body->bytes.data) {
        memcpy(target, body->bytes.data + offset, size);
        return STATUS_OK;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(body->descriptor, target + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return FAIL(STATUS_INTERNAL, "read_failed", "The upload could not be read back from the disk.");
        done += count > 0 ? (size_t)count : 0;
    }
    return STATUS_OK;
}

bool ingest_header_parameter(const char *header, const char *name, char value[HEADER_VALUE_SIZE]) {
    size_t length = strlen(name);
    for (const char *at = header; (at = strchr(at, ';'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncasecmp(at, name, length) == 0 && at[length] == '=') {
            bool quoted = at[length + 1] == '"';
            at += length + 1 + quoted;
            str_copy_valid(value, HEADER_VALUE_SIZE, (Str){at, strcspn(at, quoted ? "\"" : "; \t\r")});
            return true;
        }
    }
    return false;
}

static Status refuse_form(void) {
    return FAIL(
        STATUS_MALFORMED, "malformed_form",
        "The multipart form is cut short or lacks its boundary. Send it as `curl -F file=@NAME` does.");
}

/* Moves the part's end back to the first `delimiter` after its start. */
static Status find_end(const IngestBody *body, Str delimiter, Part *part) {
    SCOPED(buffer_free) Buffer chunk = {0};
    TRY(buffer_reserve(&chunk, SOURCE_CHUNK));
    for (uint64_t offset = part->start; offset < part->end; offset += SOURCE_CHUNK - delimiter.length) {
        size_t size = min_size(SOURCE_CHUNK, part->end - offset);
        TRY(ingest_body_read(body, offset, size, chunk.data));
        const char *found = memmem(chunk.data, size, delimiter.data, delimiter.length);
        if (found) {
            part->end = offset + (uint64_t)(found - chunk.data);
            return STATUS_OK;
        }
    }
    return refuse_form();
}

static Status read_headers(const IngestBody *body, const char *opening, Part *part) {
    char headers[HEADERS_SIZE + 1] = {0};
    TRY(ingest_body_read(body, 0, min_size(HEADERS_SIZE, part->end), headers));
    char *start = strstr(headers, opening), *end = start ? strstr(start, "\r\n\r\n") : NULL;
    if (!end)
        return refuse_form();
    *end = '\0';
    part->start = (uint64_t)(end + 4 - headers);
    ingest_header_parameter(start, "filename", part->file_name);
    const char *type = strcasestr(start, "\ncontent-type:");
    type = type ? strchr(type, ':') + 1 : "";
    str_copy_valid(part->content_type, HEADER_VALUE_SIZE, (Str){type, strcspn(type, "\r")});
    return STATUS_OK;
}

Status ingest_find_part(const IngestBody *body, Part *part) {
    static const char form[] = "multipart/form-data";
    uint64_t size = body->bytes.data ? body->bytes.length : body->size;
    *part = (Part){.end = size};
    str_copy_valid(part->content_type, HEADER_VALUE_SIZE, str_from(body->content_type));
    if (strncasecmp(part->content_type, form, strlen(form)) != 0)
        return STATUS_OK;

    char boundary[HEADER_VALUE_SIZE], delimiter[HEADER_VALUE_SIZE + 4], after[2];
    if (!ingest_header_parameter(part->content_type, "boundary", boundary))
        return refuse_form();
    size_t length = (size_t)snprintf(delimiter, sizeof delimiter, "\r\n--%s", boundary);
    TRY(read_headers(body, delimiter + 2, part));
    TRY(find_end(body, (Str){delimiter, length}, part));
    if (part->end + length + sizeof after > size)
        return refuse_form();
    TRY(ingest_body_read(body, part->end + length, sizeof after, after));
    if (after[0] == '-' && after[1] == '-')
        return STATUS_OK;
    return FAIL(
        STATUS_INVALID, "several_parts",
        "The form has more than one part. Send one file a request, with options in the query string.");
}
