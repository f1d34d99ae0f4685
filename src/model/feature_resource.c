/* What a stored result says of its features. */
#include "kindred/features/meaning.h"
#include "kindred/model/training_set.h"

void training_set_add_shape(cJSON *object, const TrainingSet *training) {
    const Features *features = &training->features;
    json_add_integer(object, "rows", (int64_t)features->documents);
    json_add_integer(object, "columns", (int64_t)(features->matrix.columns + features->category_count));
    json_add_integer(object, "nonzeros",
                     (int64_t)(matrix_stored(&features->matrix) + features->rows * features->category_count));
    json_add_integer(object, "empty_rows", (int64_t)(features->documents - features->rows));
    if (features->encoded) {
        json_add_integer(object, "encoded", (int64_t)features->encoded);
        json_add_text(object, "encoder_fingerprint", features->encoder_fingerprint);
    }
}

void resource_check_encoder(cJSON *resource) {
    const cJSON *shape = json_get(resource, "features") ? json_get(resource, "features") : resource;
    const char *fingerprint = cJSON_GetStringValue(json_get(shape, "encoder_fingerprint")),
               *name = cJSON_GetStringValue(
                   json_get(json_get(json_get(resource, "spec"), "features"), "encoder"));
    if (name && fingerprint && encoder_find_same(name, fingerprint, &(const Encoder *){0}) != STATUS_OK)
        json_add_text(cJSON_GetObjectItemCaseSensitive(resource, "warnings"), NULL, error_last()->detail);
}
