#include "kindred/corpus/request_documents.h"

#include "kindred/base/numbers.h"
#include "kindred/corpus/corpora.h"

#include <stdio.h>

typedef struct {
    size_t limit;
    const IngestReport *report; /* so far */
    Corpus corpus;
    const Filter *filter;
    DatasetBuilder *builder; /* NULL when only describing */
    RecordWatcher watcher;
} Reading;

static Status take_cell(void *context, const WrittenCell *cell) {
    const RecordWatcher *watcher = &((Reading *)context)->watcher;
    return watcher->cell(watcher->context, cell);
}

static Status take_document(void *context, const Document *document) {
    Reading *reading = context;
    Corpus *corpus = &reading->corpus;
    if (corpus->documents == reading->limit)
        return FAIL(
            STATUS_TOO_LARGE, "too_many_documents",
            "One call takes at most %zu documents (max-sync-documents). Send fewer, or upload a corpus.",
            reading->limit);
    char place[24];
    Document named = *document;
    named.shadowed = reading->corpus.shadowed;
    if (!named.id.data)
        named.id = (Str){place, (size_t)snprintf(place, sizeof place, "%zu",
                                                 corpus->documents + reading->report->skipped)};
    corpus->documents++;
    corpus->with_text += document->text.data != NULL;
    corpus->with_counts += document->counts != NULL;
    corpus->with_vector += document->vector != NULL;
    corpus->text_bytes += document->text.length;
    corpus->term_entries += document->term_count;
    if (document->vector)
        corpus->dimensions = document->dimensions;
    bool wanted = reading->builder || reading->watcher.passed;
    if (wanted && reading->filter)
        TRY(filter_matches(reading->filter, &named, &wanted));
    if (wanted && reading->watcher.passed)
        TRY(reading->watcher.passed(reading->watcher.context));
    return wanted && reading->builder ? dataset_builder_add(reading->builder, &named) : STATUS_OK;
}

/* These documents are held in memory, several times over. */
size_t request_documents_byte_limit(const Settings *settings) {
    return min_size((size_t)settings->max_body_bytes, (size_t)settings->max_job_memory_bytes / 16);
}

static Status read_documents(const RequestDocuments *sent, Arena *arena, Reading *reading,
                             IngestReport *report) {
    const Settings *settings = sent->service->settings;
    Run run = service_run(sent->service);
    reading->report = report;
    reading->watcher = sent->watcher;
    reading->corpus.shadowed = sent->shadowed;
    reading->limit = (size_t)settings->max_sync_documents;
    IngestRequest request = {.body = *sent->body,
                             .options = sent->options,
                             .limits = service_ingest_limits(sent->service),
                             .spool_folder = settings->data_dir,
                             .schema = sent->schema,
                             .run = &run,
                             .sink = take_document,
                             .context = reading,
                             .with_envelope = sent->with_envelope,
                             .cell_sink = sent->watcher.cell ? take_cell : NULL};
    request.limits.body_bytes = request_documents_byte_limit(settings);
    if (sent->body->size > request.limits.body_bytes)
        return FAIL(
            STATUS_TOO_LARGE, "body_too_large",
            "One call takes at most %zu bytes: max-body-bytes, or a sixteenth of max-job-memory-bytes. "
            "Raise that, or upload a corpus.",
            (size_t)request.limits.body_bytes);
    return ingest_read(arena, &request, report);
}

/* A body that proves not to be one JSON object with `documents` is read as any upload is. */
static Status read_first(RequestDocuments *sent, Arena *arena, Reading *reading, IngestReport *report) {
    Status status = read_documents(sent, arena, reading, report);
    if (status == STATUS_OK || !sent->with_envelope)
        return status;
    Error first = *error_last();
    bool lacks_documents = strcmp(first.code, "missing_documents") == 0;
    if (!lacks_documents &&
        (reading->corpus.documents || (status != STATUS_MALFORMED && status != STATUS_TOO_LARGE)))
        return status;
    sent->with_envelope = false;
    *reading = (Reading){0};
    TRY(read_documents(sent, arena, reading, report));
    /* Such as {"k": 2}, which is no document. */
    const Corpus *found = &reading->corpus;
    if (!lacks_documents || found->documents != 1 || found->with_text || found->with_counts ||
        found->with_vector)
        return STATUS_OK;
    *error_last() = first;
    return status;
}

Status request_documents_describe(RequestDocuments *sent, Arena *arena, Corpus *corpus,
                                  IngestReport *report) {
    Reading reading = {0};
    TRY(read_first(sent, arena, &reading, report));
    *corpus = reading.corpus;
    corpus->name = "documents";
    corpus->field_count = report->field_count;
    TRY(ALLOC(arena, corpus->fields, report->field_count));
    for (size_t i = 0; i < report->field_count; i++)
        corpus->fields[i] = (CorpusField){report->fields[i].name, report->fields[i].type, corpus->documents};
    sent->shadowed = corpus->shadowed = corpus_find_shadowed(corpus);
    return STATUS_OK;
}

Status request_documents_watch(const RequestDocuments *sent, const Filter *filter) {
    SCOPED(arena_free) Arena scratch = {0};
    IngestReport report;
    return read_documents(sent, &scratch, &(Reading){.filter = filter}, &report);
}

Status request_documents_read(const RequestDocuments *sent, const Filter *filter, Arena *arena,
                              DatasetBuilder *builder) {
    IngestReport report;
    TRY(read_documents(sent, arena, &(Reading){.filter = filter, .builder = builder}, &report));
    if (sent->options->on_error == ON_ERROR_SKIP) {
        json_add_integer(sent->reply, "skipped", (int64_t)report.skipped);
        cJSON *errors = json_add_array(sent->reply, "errors");
        for (size_t i = 0; i < report.error_count; i++)
            json_add(errors, NULL, json_problem(&report.errors[i]));
    }
    return STATUS_OK;
}
