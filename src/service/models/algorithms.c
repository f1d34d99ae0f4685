/* The registry, described for clients that build their forms from it. */
#include "kindred/service/models.h"

static cJSON *flagged_names(const char *const *names, unsigned flags) {
    cJSON *list = json_array();
    for (size_t i = 0; names[i]; i++)
        if (flags & FLAG(i))
            json_add_text(list, NULL, names[i]);
    return list;
}

Status service_list_algorithms(Listing *listing) {
    const Option *source;
    TRY(options_find(feature_options, "source", &source));
    for (size_t i = 0; algorithms[i]; i++) {
        const Algorithm *algorithm = algorithms[i];
        if (i < listing_start(listing))
            continue;
        if (!listing_row(listing, i))
            break;
        row_text(listing, "name", algorithm->name);
        row_text(listing, "summary", algorithm->summary);
        row_json(listing, "sources", flagged_names(source->choices, algorithm->sources));
        row_bool(listing, "categorical", algorithm->categorical);
        row_bool(listing, "takes_k", algorithm->k_mode != K_NONE);
        row_json(listing, "criteria", flagged_names(criterion_names, algorithm->criteria));
        row_text(listing, "default_criterion",
                 algorithm->criteria ? criterion_names[algorithm->default_criterion] : NULL);
        row_json(listing, "params", json_describe_options(algorithm->params));
    }
    json_add(listing_extras(listing), "features", json_describe_options(feature_options));
    return STATUS_OK;
}
