#pragma once

#include "kindred/http/route.h"
#include "multipart.h"

/* The body of a ROUTE_UPLOAD request, as ingest takes it. */
static inline Status request_upload_body(const Request *request, IngestBody *body) {
    const Spool *upload = request->upload;
    *body = (IngestBody){.bytes = upload->has_file ? (Str){0} : buffer_str(&upload->buffer),
                         .descriptor = upload->file,
                         .size = spool_length(upload),
                         .content_type = request_header(request, "Content-Type"),
                         .content_encoding = request_header(request, "Content-Encoding")};
    return multipart_unwrap(request->arena, body);
}
