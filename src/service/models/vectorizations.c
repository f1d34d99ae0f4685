#include "kindred/service/vectorizations.h"

#include "kindred/document/erased.h"
#include "material.h"
#include "matrix_market.h"
#include "redaction.h"

typedef struct {
    Service *service;
    Transaction *read;
    Arena arena;
    Result result;
    Corpus corpus;
    Survivors survivors;
    CachedPart *part;
} Vectorization;

/* Keeps the columns' origins only where they are not what the user asked to have taken away. */
static Status unpack_material(const Result *result, Bundle *bundle, void *value) {
    Material *material = value;
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(material_unpack(bundle, material));
    TRY(json_parse(str_from(result->summary), &summary));
    if (cJSON_IsTrue(json_get(json_get(json_get(summary, "spec"), "features"), "standardize")))
        material->features.column_origins = NULL;
    return STATUS_OK;
}

static Status unpack_vocabulary(__attribute__((unused)) const Result *result, Bundle *bundle,
                                void *vocabulary) {
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, "vectorizer.", &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

static const PartKind material_part = {"", sizeof(Material), unpack_material};
static const PartKind vocabulary_part = {"vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary};

static Status open_vectorization(Str id, const PartKind *kind, Vectorization *opened) {
    opened->survivors = (Survivors){opened->service, &opened->read, &opened->corpus, &opened->result};
    TRY(transaction_read(opened->service->database, &opened->read));
    TRY(service_find_result(opened->read, "vectorization", id, &opened->arena, &opened->result));
    TRY(corpora_get(opened->read, opened->result.corpus_id, &opened->arena, &opened->corpus));
    TRY(redacted_part(&opened->survivors, kind, &opened->part));
    transaction_end(&opened->read);
    return STATUS_OK;
}

static void close_vectorization(Vectorization *opened) {
    survivors_end(&opened->survivors);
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
    TRY(open_vectorization(id, &material_part, &opened));
    const Material *material = cached_value(opened.part);
    const Features *features = &material->features;
    for (size_t i = listing_start(listing); i < features->documents && listing_row(listing, i); i++) {
        row_str(listing, "id", shown_text(material->ids[i]));
        if (features->reasons[i])
            row_text(listing, "reason", reason_name(features->reasons[i]));
    }
    return STATUS_OK;
}

Status service_write_matrix(Service *service, Str id, Spool *output) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    uint32_t *rows;
    TRY(open_vectorization(id, &material_part, &opened));
    const Features *features = &((const Material *)cached_value(opened.part))->features;
    TRY(ALLOC(&opened.arena, rows, features->documents));
    memset(rows, 0xff, features->documents * sizeof *rows);
    for (size_t row = 0; row < features->rows; row++)
        rows[features->row_documents[row]] = (uint32_t)row;
    Run run = service_run(service);
    return matrix_market_write(&run, features, rows, output);
}
