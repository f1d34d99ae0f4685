#include "kindred/service/vectorizations.h"

#include "forgetting.h"
#include "material.h"
#include "matrix_market.h"

typedef struct {
    Service *service;
    Transaction *read;
    Arena arena;
    Result result;
    Corpus corpus;
    Survivors survivors;
    CachedPart *material;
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

static const PartKind material_part = {"", sizeof(Material), unpack_material};

static Status open_vectorization(Str id, Vectorization *opened) {
    opened->survivors = (Survivors){opened->service, &opened->read, &opened->corpus, &opened->result};
    TRY(transaction_read(opened->service->database, &opened->read));
    TRY(service_find_result(opened->read, "vectorization", id, &opened->arena, &opened->result));
    return corpora_get(opened->read, opened->result.corpus_id, &opened->arena, &opened->corpus);
}

static void close_vectorization(Vectorization *opened) {
    survivors_end(&opened->survivors);
    cache_give_back(&opened->material);
    transaction_end(&opened->read);
    arena_free(&opened->arena);
}

/* `*roster` is NULL while all of its documents are known to remain. */
static Status open_rows(Str id, Vectorization *opened, const Material **material, const Roster **roster) {
    ModelCache *cache = opened->service->models;
    TRY(open_vectorization(id, opened));
    TRY(cache_acquire(cache, opened->read, &opened->result, &material_part, &opened->material));
    *material = cached_value(opened->material);
    bool in_doubt;
    *roster = NULL;
    TRY(survivors_in_doubt(&opened->survivors, &in_doubt));
    if (in_doubt)
        TRY(survivors_roster(&opened->survivors, roster));
    transaction_end(&opened->read);
    return STATUS_OK;
}

static bool is_deleted(const Roster *roster, size_t document) {
    return roster && roster->times[document] == TIME_NONE;
}

/* A forgotten term keeps its place, which is its column in the matrix. */
Status service_list_vocabulary(Service *service, Str id, Listing *listing) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    TRY(open_vectorization(id, &opened));
    SCOPED(forgetting_end) Forgetting forgetting = {&opened.survivors};
    const Vocabulary *vocabulary;
    TRY(forgetting_vocabulary(&forgetting, &vocabulary));
    listing_columns(listing, CHOICES("term", "stem", "documents", "idf"));
    for (size_t i = listing_start(listing); i < vocabulary->count && listing_row(listing, i); i++) {
        bool forgotten;
        TRY(term_is_forgotten(&forgetting, vocabulary->stems[i], &forgotten));
        row_str(listing, "term", forgotten ? STR("(deleted)") : vocabulary->terms[i]);
        row_str(listing, "stem", forgotten ? STR("(deleted)") : vocabulary->stems[i]);
        row_integer(listing, "documents", vocabulary->documents[i]);
        row_float(listing, "idf", vocabulary->idf[i]);
    }
    return STATUS_OK;
}

Status service_list_rows(Service *service, Str id, Listing *listing) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    const Material *material;
    const Roster *roster;
    TRY(open_rows(id, &opened, &material, &roster));
    const Features *features = &material->features;
    for (size_t i = listing_start(listing); i < features->documents && listing_row(listing, i); i++) {
        row_str(listing, "id", material->ids[i]);
        if (is_deleted(roster, i))
            row_text(listing, "reason", "deleted");
        else if (features->reasons[i])
            row_text(listing, "reason", reason_name(features->reasons[i]));
    }
    return STATUS_OK;
}

Status service_write_matrix(Service *service, Str id, Spool *output) {
    SCOPED(close_vectorization) Vectorization opened = {service};
    const Material *material;
    const Roster *roster;
    uint32_t *rows;
    TRY(open_rows(id, &opened, &material, &roster));
    const Features *features = &material->features;
    TRY(ALLOC(&opened.arena, rows, features->documents));
    memset(rows, 0xff, features->documents * sizeof *rows);
    for (size_t row = 0; row < features->rows; row++)
        if (!is_deleted(roster, features->row_documents[row]))
            rows[features->row_documents[row]] = (uint32_t)row;
    Run run = service_run(service);
    return matrix_market_write(&run, features, rows, output);
}
