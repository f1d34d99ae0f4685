#include "state.h"

#include "timestamps.h"

#include "kindred/base/numbers.h"

#include <stdio.h>

enum { DEEPEST = 100 };

Status request_fill_defaults(Arena *arena, IngestRequest *request) {
    IngestBody *body = &request->body;
    body->size = body->bytes.data ? body->bytes.length : body->size;
    body->content_type = body->content_type ? body->content_type : "";
    body->file_name = body->file_name ? body->file_name : "";
    IngestLimits *limits = &request->limits;
    limits->body_bytes = limits->body_bytes ? limits->body_bytes : UINT64_C(16) << 30;
    limits->document_bytes = limits->document_bytes ? limits->document_bytes : 8 << 20;
    limits->depth = limits->depth ? min_size(limits->depth, DEEPEST) : 64;
    limits->fields = limits->fields ? limits->fields : 4096;
    request->spool_folder = request->spool_folder ? request->spool_folder : P_tmpdir;
    if (request->options)
        return STATUS_OK;
    IngestOptions *defaults;
    TRY(ALLOC(arena, defaults, 1));
    request->options = defaults;
    return options_reset(arena, ingest_options, defaults);
}

Status ingest_open(Ingest *ingest, Arena *arena, const IngestRequest *request, IngestReport *report) {
    ingest->arena = arena;
    ingest->report = report;
    ingest->request = *request;
    TRY(request_fill_defaults(&ingest->scratch, &ingest->request));
    if (!request->schema)
        ingest->request.schema = &ingest->own_schema;
    TRY(choices_take_options(ingest));
    TRY(dates_open(ingest));
    return stream_open(&ingest->stream, &ingest->request);
}

Status ingest_rewind(Ingest *ingest) {
    ingest->record = 0;
    stream_close(&ingest->stream);
    return stream_open(&ingest->stream, &ingest->request);
}

void ingest_close(Ingest *ingest) {
    stream_close(&ingest->stream);
    dates_close(ingest);
    schema_free(&ingest->own_schema);
    interner_free(&ingest->names);
    str_map_free(&ingest->first_ids);
    str_map_free(&ingest->doubtful_ids);
    buffer_free(&ingest->longer_id);
    Buffer *buffers[] = {&ingest->input_fields, &ingest->fields,      &ingest->field_ids,  &ingest->counts,
                         &ingest->vector,       &ingest->joined_text, &ingest->joined_time};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    arena_free(&ingest->scratch);
}
