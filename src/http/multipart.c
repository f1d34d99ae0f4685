/* Finds the file in a multipart form (RFC 7578), as `curl -F` and browsers send it, without copying it.
 *
 * libmicrohttpd's post processor does not serve: it takes the "; charset=UTF-8" that follows some clients'
 * boundaries for part of the boundary, drops file names that have no quotes, and refuses even a blank line
 * after the last boundary. */
#include "multipart.h"

#include "kindred/base/numbers.h"

#include <stdio.h>
#include <strings.h>

/* The part's headers must be within the first bytes. The rest is searched a chunk at a time. */
enum { HEADERS_SIZE = 8192, CHUNK_SIZE = 64 * 1024 };

static Status refuse_form(void) {
    return FAIL(
        STATUS_MALFORMED, "malformed_form",
        "The multipart form is cut short or lacks its boundary. Send it as `curl -F file=@NAME` does.");
}

/* Takes the part's name and type, and says where its content starts. */
static Status read_part_headers(Arena *arena, IngestBody *body, const char *opening, uint64_t *content) {
    char headers[HEADERS_SIZE + 1] = {0}, *name, *type;
    TRY(ingest_body_read(body, 0, min_size(HEADERS_SIZE, body->size), headers));
    char *start = strstr(headers, opening), *end = start ? strstr(start, "\r\n\r\n") : NULL;
    if (!end)
        return refuse_form();
    *end = '\0';
    *content = (uint64_t)(end + 4 - headers);
    TRY(ALLOC(arena, name, HEADER_VALUE_SIZE));
    TRY(ALLOC(arena, type, HEADER_VALUE_SIZE));
    ingest_header_parameter(start, "filename", name);
    const char *declared = strcasestr(start, "\ncontent-type:");
    declared = declared ? strchr(declared, ':') + 1 : "";
    str_copy_valid(type, HEADER_VALUE_SIZE, (Str){declared, strcspn(declared, "\r")});
    body->file_name = name;
    body->content_type = type;
    return STATUS_OK;
}

static Status find_delimiter(const IngestBody *body, Str delimiter, uint64_t from, uint64_t *at) {
    char chunk[CHUNK_SIZE];
    for (; from < body->size; from += sizeof chunk - delimiter.length) {
        size_t size = min_size(sizeof chunk, body->size - from);
        TRY(ingest_body_read(body, from, size, chunk));
        const char *found = memmem(chunk, size, delimiter.data, delimiter.length);
        if (found) {
            *at = from + (uint64_t)(found - chunk);
            return STATUS_OK;
        }
    }
    return refuse_form();
}

Status multipart_unwrap(Arena *arena, IngestBody *body) {
    static const char form[] = "multipart/form-data";
    if (!body->content_type || strncasecmp(body->content_type, form, strlen(form)) != 0)
        return STATUS_OK;
    char boundary[HEADER_VALUE_SIZE], delimiter[HEADER_VALUE_SIZE + 4], after[2];
    if (!ingest_header_parameter(body->content_type, "boundary", boundary))
        return refuse_form();
    size_t length = (size_t)snprintf(delimiter, sizeof delimiter, "\r\n--%s", boundary);
    uint64_t start = 0, end = 0;
    TRY(read_part_headers(arena, body, delimiter + 2, &start));
    TRY(find_delimiter(body, (Str){delimiter, length}, start, &end));
    if (end + length + sizeof after > body->size)
        return refuse_form();
    TRY(ingest_body_read(body, end + length, sizeof after, after));
    if (after[0] != '-' || after[1] != '-')
        return FAIL(
            STATUS_INVALID, "several_parts",
            "The form has more than one part. Send one file a request, with options in the query string.");
    body->start = start;
    body->size = body->bytes.length = end - start;
    return STATUS_OK;
}
