#pragma once

#include "kindred/http/route.h"
#include "kindred/ingest/ingest.h"

/* The body of a ROUTE_UPLOAD request, as ingest takes it. */
static inline IngestBody request_upload_body(const Request *request) {
    const Spool *upload = request->upload;
    return (IngestBody){.bytes = upload->has_file ? (Str){0} : buffer_str(&upload->buffer),
                        .descriptor = upload->file,
                        .size = spool_length(upload),
                        .content_type = request_header(request, "Content-Type"),
                        .content_encoding = request_header(request, "Content-Encoding")};
}
