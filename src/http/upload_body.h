#pragma once

#include "kindred/http/route.h"
#include "kindred/ingest/ingest.h"

/* The body of a ROUTE_UPLOAD request, as ingest takes it. */
static inline IngestBody request_upload_body(const Request *request) {
    return (IngestBody){.descriptor = request->upload,
                        .size = request->upload_length,
                        .content_type = request_header(request, "Content-Type"),
                        .content_encoding = request_header(request, "Content-Encoding")};
}
