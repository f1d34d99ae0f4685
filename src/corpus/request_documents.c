#include "kindred/corpus/request_documents.h"

#include "kindred/corpus/corpora.h"

#include <stdio.h>

typedef struct {
    size_t limit;
    const IngestReport *report; /* so far */
    Corpus corpus;
    const Filter *filter;
    DatasetBuilder *builder; /* NULL when only describing */
} Reading;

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
    bool wanted = reading->builder;
    if (wanted && reading->filter)
        TRY(filter_matches(reading->filter, &named, &wanted));
    return wanted ? dataset_builder_add(reading->builder, &named) : STATUS_OK;
}

static Status read_documents(const RequestDocuments *sent, Arena *arena, Reading *reading,
                             IngestReport *report) {
    const Settings *settings = sent->service->settings;
    Run run = service_run(sent->service);
    reading->report = report;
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
                             .with_envelope = sent->with_envelope};
    /* These documents are held in memory, several times over. */
    uint64_t fits = (uint64_t)settings->max_job_memory_bytes / 16;
    request.limits.body_bytes = request.limits.body_bytes < fits ? request.limits.body_bytes : fits;
    return ingest_read(arena, &request, report);
}

Status request_documents_describe(RequestDocuments *sent, Arena *arena, Corpus *corpus, Str *envelope) {
    Reading reading = {0};
    IngestReport report;
    TRY(read_documents(sent, arena, &reading, &report));
    *corpus = reading.corpus;
    *envelope = report.envelope;
    corpus->name = "documents";
    corpus->field_count = report.field_count;
    TRY(ALLOC(arena, corpus->fields, report.field_count));
    for (size_t i = 0; i < report.field_count; i++)
        corpus->fields[i] = (CorpusField){report.fields[i].name, report.fields[i].type, corpus->documents};
    sent->shadowed = corpus->shadowed = corpus_find_shadowed(corpus);
    return STATUS_OK;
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
