#include "kindred/model/vectorizations.h"

#include "kindred/document/erased.h"
#include "kindred/model/training_set.h"
#include "kindred/render/matrix_market.h"
#include "redaction/redaction.h"

typedef struct {
    Service *service;
    Transaction *read;
    Arena arena;
    Result result;
    Corpus corpus;
    LiveMembers live;
    CachedPart *part;
} Vectorization;

/* Keeps the columns' origins only where they are not what the user asked to have taken away. */
static Status unpack_training_set(const Result *result, Bundle *bundle, void *value) {
    TrainingSet *training = value;
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(training_set_unpack(bundle, training));
    TRY(json_parse(str_from(result->summary), &summary));
    if (cJSON_IsTrue(json_get(json_get(json_get(summary, "spec"), "features"), "standardize")))
        training->features.column_origins = NULL;
    return STATUS_OK;
}

static Status unpack_vocabulary(__attribute__((unused)) const Result *result, Bundle *bundle,
                                void *vocabulary) {
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, "vectorizer.", &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

static const PartKind training_set_part = {"", sizeof(TrainingSet), unpack_training_set};
static const PartKind vocabulary_part = {"vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary};

static Status open_vectorization(Str id, const PartKind *kind, Vectorization *opened) {
    opened->live = (LiveMembers){opened->service, &opened->read, &opened->corpus, &opened->result};
    TRY(transaction_read(opened->service->database, &opened->read));
    TRY(service_find_result(opened->read, "vectorization", id, &opened->arena, &opened->result));
    TRY(corpora_get(opened->read, opened->result.corpus_id, &opened->arena, &opened->corpus));
    TRY(redacted_part(&opened->live, kind, &opened->part));
    transaction_end(&opened->read);
    return STATUS_OK;
}

static void close_vectorization(Vectorization *opened) {
    live_members_end(&opened->live);
    cache_give_back(&opened->part);
    transaction_end(&opened->read);
    arena_free(&opened->arena);
}

/* An erased term keeps its place, which is its column in the matrix. */
Status service_list_vocabulary(Service *service, Str id, Listing *listing) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    TRY(open_vectorization(id, &vocabulary_part, &opened));
    const Vocabulary *vocabulary = cached_value(opened.part);
    listing_columns(listing, CHOICES("term", "stem", "documents", "idf"));
    for (size_t i = listing_start(listing); i < vocabulary->count && listing_row(listing, i); i++) {
        row_str(listing, "term", shown_text(vocabulary->terms[i]));
        row_str(listing, "stem", shown_text(vocabulary->stems[i]));
        row_integer(listing, "documents", vocabulary->documents[i]);
        row_float(listing, "idf", vocabulary->idf[i]);
    }
    return STATUS_OK;
}

Status service_list_rows(Service *service, Str id, Listing *listing) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    TRY(open_vectorization(id, &training_set_part, &opened));
    const TrainingSet *training = cached_value(opened.part);
    const Features *features = &training->features;
    for (size_t i = listing_start(listing); i < features->documents && listing_row(listing, i); i++) {
        row_str(listing, "id", shown_text(training->ids[i]));
        if (features->reasons[i])
            row_text(listing, "reason", reason_name(features->reasons[i]));
    }
    return STATUS_OK;
}

Status service_write_matrix(Service *service, Str id, Spool *output) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    uint32_t *rows;
    TRY(open_vectorization(id, &training_set_part, &opened));
    const Features *features = &((const TrainingSet *)cached_value(opened.part))->features;
    TRY(ALLOC(&opened.arena, rows, features->documents));
    memset(rows, 0xff, features->documents * sizeof *rows);
    for (size_t row = 0; row < features->rows; row++)
        rows[features->row_documents[row]] = (uint32_t)row;
    Run run = service_run(service);
    return matrix_market_write(&run, features, rows, output);
}
