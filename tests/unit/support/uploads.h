/* Uploads without a daemon, with the outcome as text that a test can compare. */
#pragma once

#include "kindred/ingest/ingest.h"

/* `expected` has a line for each document, "id|text|time|number=1|text:a|boolean!true|json~[1]", without
 * the empty parts at its end. A failure is "code: words", where the words are part of its detail. */
typedef struct {
    const char *body, *expected;
    const char *query; /* "tz=UTC&on_error=skip" */
    const char *content_type;
} UploadCase;

/* Sets the request's options and sink, and gives the documents or "code: detail". Ends in a NUL. */
Str upload(Arena *arena, IngestRequest request, const char *query, IngestReport *report);

/* `schema` may be NULL. With one, the cases are batches of one corpus. */
void assert_uploads(const UploadCase *cases, size_t count, Schema *schema);
