#include "kindred/service/vectorizations.h"

#include "cache.h"
#include "kindred/base/print.h"
#include "kindred/service/results.h"
#include "material.h"

static Status unpack_vocabulary(const Result *result, Bundle *bundle, void *vocabulary) {
    (void)result;
    Bundle state = {.arena = bundle->arena};
    TRY(bundle_part(bundle, "vectorizer.", &state));
    return vocabulary_load(bundle->arena, &state, vocabulary);
}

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

static const PartKind vocabulary_part = {"vectorizer.", sizeof(Vocabulary), unpack_vocabulary};
static const PartKind material_part = {"", sizeof(Material), unpack_material};

static Status acquire(Service *service, Str id, const PartKind *kind, CachedPart **part) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Result result;
    TRY(transaction_read(service->database, &read));
    TRY(service_find_result(read, "vectorization", id, &scratch, &result));
    return cache_acquire(service->models, read, &result, kind, part);
}

Status service_list_vocabulary(Service *service, Str id, Listing *listing) {
    SCOPED(cache_give_back) CachedPart *part = NULL;
    TRY(acquire(service, id, &vocabulary_part, &part));
    const Vocabulary *vocabulary = cached_value(part);
    listing_columns(listing, CHOICES("term", "stem", "documents", "idf"));
    for (size_t i = listing_start(listing); i < vocabulary->count && listing_row(listing, i); i++) {
        row_str(listing, "term", vocabulary->terms[i]);
        row_str(listing, "stem", vocabulary->stems[i]);
        row_integer(listing, "documents", vocabulary->documents[i]);
        row_float(listing, "idf", vocabulary->idf[i]);
    }
    return STATUS_OK;
}

Status service_list_rows(Service *service, Str id, Listing *listing) {
    SCOPED(cache_give_back) CachedPart *part = NULL;
    TRY(acquire(service, id, &material_part, &part));
    const Material *material = cached_value(part);
    const Features *features = &material->features;
    for (size_t i = listing_start(listing); i < features->documents && listing_row(listing, i); i++) {
        row_str(listing, "id", material->ids[i]);
        if (features->reasons[i])
            row_text(listing, "reason", reason_name(features->reasons[i]));
    }
    return STATUS_OK;
}

static void write_row(Buffer *text, const Features *features, size_t row, size_t document) {
    const Matrix *matrix = &features->matrix;
    bool sparse = matrix_is_sparse(matrix);
    size_t begin = sparse ? matrix->starts[row] : row * matrix->columns;
    size_t end = sparse ? matrix->starts[row + 1] : begin + matrix->columns;
    for (size_t entry = begin; entry < end; entry++) {
        print_integer(text, (int64_t)document + 1);
        buffer_append(text, " ", 1);
        print_integer(text, (int64_t)(sparse ? matrix->indices[entry] : entry - begin) + 1);
        buffer_append(text, " ", 1);
        if (features->column_origins && features->column_origins[entry - begin] != 0)
            json_write_number(text, features->column_origins[entry - begin] +
                                        float_as_written(matrix->values[entry]));
        else
            json_write_number(text, float_as_written(matrix->values[entry]));
        buffer_append(text, "\n", 1);
    }
}

Status service_write_matrix(Service *service, Str id, Spool *output) {
    SCOPED(cache_give_back) CachedPart *part = NULL;
    TRY(acquire(service, id, &material_part, &part));
    const Features *features = &((const Material *)cached_value(part))->features;
    const Matrix *matrix = &features->matrix;
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *rows;
    TRY(ALLOC(&scratch, rows, features->documents));
    for (size_t row = 0; row < features->rows; row++)
        rows[features->row_documents[row]] = (uint32_t)row;

    buffer_printf(&output->buffer, "%%%%MatrixMarket matrix coordinate real general\n");
    if (matrix->shift)
        buffer_printf(&output->buffer, "%% Scaled but not centred, so that it stays sparse.\n");
    buffer_printf(&output->buffer, "%zu %zu %zu\n", features->documents, matrix->columns,
                  matrix_stored(matrix));
    for (size_t document = 0; document < features->documents; document++) {
        if (!features->reasons[document])
            write_row(&output->buffer, features, rows[document], document);
        TRY(spool_settle(output));
    }
    return STATUS_OK;
}
