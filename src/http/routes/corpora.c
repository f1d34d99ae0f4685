/* Corpora and their documents. */
#include "kindred/corpus/corpora.h"

#include "../upload_body.h"
#include "kindred/corpus/documents.h"

typedef struct {
    IngestOptions ingest; /* first, so that its options' offsets hold */
    int dry_run, updates;
} UploadQuery;

/* Followed by `ingest_options`, which are copied in at start-up. */
static Option upload_options[32] = {
    {"dry_run", OPTION_BOOLEAN, offsetof(UploadQuery, dry_run), "false",
     "Say what is understood; store nothing."},
    {"mode", OPTION_CHOICE, offsetof(UploadQuery, updates), "replace",
     "Whether a record replaces its document, or changes only what it gives.",
     .choices = CHOICES("replace", "update")},
};

__attribute__((constructor)) static void add_ingest_options(void) {
    options_append(upload_options, COUNT_OF(upload_options), ingest_options);
}

static Status list_corpora(Request *request) {
    return service_list_corpora(request->service, request->listing);
}

static Status get_corpus(Request *request) {
    cJSON *reply;
    TRY(service_get_corpus(request->service, request->path[0], &reply));
    return reply_json(request, 200, reply);
}

static Status update_corpus(Request *request) {
    cJSON *reply;
    TRY(service_update_corpus(request->service, request->path[0], request->body, request->stopping, &reply));
    return reply_json(request, 200, reply);
}

static Status delete_corpus(Request *request) {
    return service_delete_corpus(request->service, request->path[0]);
}

static Status upload_documents(Request *request) {
    const UploadQuery *query = request->query;
    Upload upload = {.corpus = request->path[0],
                     .options = &query->ingest,
                     .dry_run = query->dry_run,
                     .updates = query->updates,
                     .idempotency_key = request_header(request, "Idempotency-Key"),
                     .stopping = request->stopping};
    TRY(request_upload_body(request, &upload.body));
    cJSON *reply;
    TRY(service_upload(request->service, &upload, &reply));
    return reply_json(request, 200, reply);
}

static Status list_documents(Request *request) {
    return service_list_documents(request->service, request->path[0], request->filter, request->listing);
}

static Status delete_documents(Request *request) {
    cJSON *reply;
    TRY(service_delete_documents(request->service, request->path[0], request->filter, request->stopping,
                                 &reply));
    return reply_json(request, 200, reply);
}

static Status get_document(Request *request) {
    return service_write_document(request->service, request->path[0], request->path[1],
                                  reply_stream(request, "application/json"));
}

static Status delete_document(Request *request) {
    return service_delete_document(request->service, request->path[0], request->path[1]);
}

const Route corpora_routes[] = {
    {"GET", "/v1/corpora", list_corpora, ROUTE_LISTS},
    {"GET", "/v1/corpora/{name}", get_corpus},
    {"PATCH", "/v1/corpora/{name}", update_corpus, ROUTE_JSON | ROUTE_SLOW},
    {"DELETE", "/v1/corpora/{name}", delete_corpus, ROUTE_SLOW},
    {"POST", "/v1/corpora/{name}/documents", upload_documents, ROUTE_UPLOAD,
     QUERY(upload_options, UploadQuery)},
    {"GET", "/v1/corpora/{name}/documents", list_documents, ROUTE_LISTS | ROUTE_FILTERS},
    {"DELETE", "/v1/corpora/{name}/documents", delete_documents, ROUTE_FILTERS | ROUTE_SLOW},
    {"GET", "/v1/corpora/{name}/documents/{id}", get_document},
    {"DELETE", "/v1/corpora/{name}/documents/{id}", delete_document, ROUTE_SLOW},
    {0},
};
