#include "state.h"

#include "timestamps.h"

#include "kindred/base/numbers.h"

enum { DEEPEST = 100 };

Status ingest_open(Ingest *ingest, Arena *arena, const IngestRequest *request, IngestReport *report) {
    *report = (IngestReport){0};
    ingest->arena = arena;
    ingest->report = report;
    ingest->request = *request;
    IngestBody *body = &ingest->request.body;
    body->size = body->bytes.data ? body->bytes.length : body->size;
    body->content_type = body->content_type ? body->content_type : "";
    body->file_name = body->file_name ? body->file_name : "";
    IngestLimits *limits = &ingest->request.limits;
    limits->body_bytes = limits->body_bytes ? limits->body_bytes : UINT64_C(16) << 30;
    limits->document_bytes = limits->document_bytes ? limits->document_bytes : 8 << 20;
    limits->depth = limits->depth ? min_size(limits->depth, DEEPEST) : 64;
    limits->fields = limits->fields ? limits->fields : 4096;
    if (!request->schema)
        ingest->request.schema = &ingest->own_schema;
    if (!request->options) {
        IngestOptions *defaults;
        TRY(ALLOC(&ingest->scratch, defaults, 1));
        TRY(options_reset(&ingest->scratch, ingest_options, defaults));
        ingest->request.options = defaults;
    }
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
    Buffer *buffers[] = {&ingest->input_fields, &ingest->fields, &ingest->field_ids,   &ingest->counts,
                         &ingest->term_keys,    &ingest->vector, &ingest->joined_text, &ingest->joined_time};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    arena_free(&ingest->scratch);
}
