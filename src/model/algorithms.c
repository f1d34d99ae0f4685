/* The registry, described for clients that build their forms from it. */
#include "kindred/model/models.h"

static cJSON *flagged_names(const char *const *names, unsigned flags) {
    cJSON *list = json_array();
    for (size_t i = 0; names[i]; i++)
        if (flags & FLAG(i))
            json_add_text(list, NULL, names[i]);
    return list;
}

static cJSON *describe(const Algorithm *algorithm) {
    cJSON *object = json_object();
    json_add_text(object, "name", algorithm->name);
    json_add_text(object, "summary", algorithm->summary);
    json_add(object, "sources", flagged_names(feature_source_names, algorithm->sources));
    json_add_bool(object, "categorical", algorithm->categorical);
    json_add_bool(object, "takes_k", algorithm->k_mode != K_NONE);
    json_add_bool(object, "takes_themes", algorithm->takes_themes);
    json_add(object, "criteria", flagged_names(criterion_names, algorithm->criteria));
    json_add_text(object, "default_criterion",
                  algorithm->criteria ? criterion_names[algorithm->default_criterion] : NULL);
    json_add(object, "params", json_describe_options(algorithm->params));
    return object;
}

Status service_list_algorithms(Listing *listing) {
    size_t count = 0;
    while (algorithms[count])
        count++;
    for (size_t i = listing_start(listing); i < count && listing_row(listing, i); i++)
        row_members(listing, describe(algorithms[i]));
    json_add(listing_extras(listing), "features", json_describe_options(feature_options));
    return STATUS_OK;
}

Status service_get_algorithm(Str name, cJSON **reply) {
    const Algorithm *algorithm;
    if (algorithm_find(name.data, &algorithm) != STATUS_OK)
        return FAIL(STATUS_NOT_FOUND, "algorithm_not_found", "%s", error_last()->detail);
    *reply = describe(algorithm);
    return STATUS_OK;
}
