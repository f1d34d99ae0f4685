/* A field, cluster by cluster: counts of its values, or its mean and spread. */
#include "kindred/base/sort.h"
#include "kindred/service/models.h"

#include <math.h>

static void add_spread(Listing *listing, const double *numbers, const uint32_t *rows, size_t count) {
    size_t present = 0;
    double mean = 0, squares = 0, least = NAN, greatest = NAN;
    for (size_t i = 0; i < count; i++) {
        double value = numbers[rows[i]], step = value - mean;
        if (isnan(value))
            continue;
        mean += step / (double)++present;
        squares += step * (value - mean);
        least = fmin(least, value);
        greatest = fmax(greatest, value);
    }
    row_integer(listing, "missing", (int64_t)(count - present));
    row_number(listing, "mean", present ? mean : NAN);
    row_number(listing, "sd", present > 1 ? sqrt(squares / (double)(present - 1)) : NAN);
    row_number(listing, "min", least);
    row_number(listing, "max", greatest);
}

static Status add_counts(Listing *listing, const Column *column, const uint32_t *rows, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *codes;
    uint32_t *order;
    size_t present = 0;
    TRY(ALLOC(&scratch, codes, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t i = 0; i < count; i++)
        if (column->codes[rows[i]] >= 0)
            codes[present++] = (uint64_t)column->codes[rows[i]];
    TRY(sort_by_key(codes, present, order));
    SCOPED(json_free) cJSON *counts = json_object();
    for (size_t begin = 0, end = 0; begin < present; begin = end) {
        while (end < present && codes[order[end]] == codes[order[begin]])
            end++;
        const char *level = json_key(&scratch, column->levels[codes[order[begin]]]);
        if (!level)
            return STATUS_NO_MEMORY;
        json_add_integer(counts, level, (int64_t)(end - begin));
    }
    row_integer(listing, "missing", (int64_t)(count - present));
    row_json(listing, "counts", json_take(&counts));
    return STATUS_OK;
}

static Status list_groups(const Model *model, Listing *listing, const Grouping *groups, const Str *labels,
                          const Column *column) {
    size_t count = groups->count + (group_size(groups, groups->count) > 0);
    for (size_t group = listing_start(listing); group < count; group++) {
        if (!group_size(groups, group) && !model_cluster_is_live(model, group))
            continue;
        if (!listing_row(listing, group))
            break;
        const uint32_t *rows = groups->members + groups->starts[group];
        row_number(listing, "cluster", group < groups->count ? (double)group : NAN);
        row_str(listing, "label", group < groups->count ? labels[group] : (Str){0});
        row_integer(listing, "documents", (int64_t)group_size(groups, group));
        if (column->categorical)
            TRY(add_counts(listing, column, rows, group_size(groups, group)));
        else
            add_spread(listing, column->numbers, rows, group_size(groups, group));
    }
    json_add_text(listing_extras(listing), "field", column->name);
    json_add_text(listing_extras(listing), "type", column->categorical ? "categorical" : "numeric");
    return STATUS_OK;
}

Status model_list_breakdown(Model *model, const char *name, bool as_category, const cJSON *filter_json,
                            Listing *listing) {
    if (!name)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "field", "Name a field, as in ?field=sentiment.");
    if (model_is_waiting(model))
        return STATUS_OK;
    const CorpusField *field;
    Filter filter;
    TRY(corpus_require_field(&model->corpus, name, "field", &field));
    TRY(model_read_filter(model, filter_json, &filter));

    Run run = service_run(model->service);
    ColumnRequest column = {name, as_category || field->type != FIELD_NUMBER};
    Dataset dataset;
    uint32_t *joined;
    TRY(model_join(model, &run, &filter, &(DatasetParts){.columns = &column, .column_count = 1},
                   &model->arena, &dataset, &joined));

    const Members *members;
    int32_t *clusters;
    Str *labels;
    Grouping groups;
    TRY(model_members(model, &members));
    TRY(model_labels(model, &labels));
    TRY(ALLOC(&model->arena, clusters, dataset.count));
    for (size_t i = 0; i < dataset.count; i++)
        clusters[i] = members->assignments.labels[joined[i]];
    TRY(group_by_label(&model->arena, clusters, dataset.count, members->k, &groups));
    return list_groups(model, listing, &groups, labels, dataset.columns);
}
