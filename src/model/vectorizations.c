/* Reading a vectorization: its vocabulary, its rows and its matrix. */
#include "kindred/document/erased.h"
#include "kindred/model/models.h"
#include "kindred/model/training_set.h"
#include "kindred/render/matrix_market.h"
#include "redaction/redaction.h"

/* The matrix is written with each column's origin added back, unless the user asked to standardize. */
static Status unpack_training_set(const Result *result, Bundle *bundle, void *value) {
    TrainingSet *training = value;
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(training_set_unpack(bundle, training));
    TRY(json_parse(str_from(result->summary), &summary));
    if (cJSON_IsTrue(json_get(json_get(json_get(summary, "spec"), "features"), "standardize")))
        training->features.column_origins = NULL;
    return STATUS_OK;
}

static Status unpack_vocabulary(UNUSED const Result *result, Bundle *bundle, void *vocabulary) {
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, "vectorizer.", &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

static const PartKind training_set_part = {"", sizeof(TrainingSet), unpack_training_set};
static const PartKind vocabulary_part = {"vectorizer.vocabulary.", sizeof(Vocabulary), unpack_vocabulary};

static const void *open_part(Service *service, Str id, const PartKind *kind, OpenResult *open) {
    const void *part =
        result_open(service, "vectorization", id, open) == STATUS_OK ? redacted_part(open, kind) : NULL;
    transaction_end(&open->at.read);
    return part;
}

/* An erased term keeps its place, which is its column in the matrix. */
Status service_list_vocabulary(Service *service, Str id, Listing *listing) {
    SCOPED(result_close) OpenResult open = {0};
    const Vocabulary *vocabulary;
    TRY(OBTAIN(vocabulary, open_part(service, id, &vocabulary_part, &open)));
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
    SCOPED(result_close) OpenResult open = {0};
    const TrainingSet *training;
    TRY(OBTAIN(training, open_part(service, id, &training_set_part, &open)));
    const Features *features = &training->features;
    for (size_t i = listing_start(listing); i < features->documents && listing_row(listing, i); i++) {
        row_str(listing, "id", shown_text(training->ids[i]));
        if (features->reasons[i])
            row_text(listing, "reason", reason_name(features->reasons[i]));
    }
    return STATUS_OK;
}

Status service_write_matrix(Service *service, Str id, Spool *output) {
    SCOPED(result_close) OpenResult open = {0};
    uint32_t *rows;
    const TrainingSet *training;
    TRY(OBTAIN(training, open_part(service, id, &training_set_part, &open)));
    const Features *features = &training->features;
    TRY(ALLOC(&open.at.arena, rows, features->documents));
    memset(rows, 0xff, features->documents * sizeof *rows);
    for (size_t row = 0; row < features->rows; row++)
        rows[features->row_documents[row]] = (uint32_t)row;
    Run run = service_run(service);
    return matrix_market_write(&run, features, rows, output);
}
