/* A field, cluster by cluster: counts of its values, or its mean and spread. */
#include "kindred/base/sort.h"
#include "kindred/view/members.h"
#include "kindred/view/reads.h"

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

/* Counts levels for one cluster after another, in time that does not grow with the levels that it lacks. */
typedef struct {
    uint32_t *counts; /* by level; zero between clusters */
    uint64_t *shown;  /* levels */
    uint32_t *order;
} Tally;

static Status add_counts(Listing *listing, const Column *column, const uint32_t *rows, size_t count,
                         Tally tally) {
    size_t shown = 0, missing = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t code = column->codes[rows[i]];
        if (code < 0)
            missing++;
        else if (!tally.counts[code]++)
            tally.shown[shown++] = (uint64_t)code;
    }
    for (size_t level = 0; listing_is_table(listing) && level < column->level_count; level++)
        if (!tally.counts[level])
            tally.shown[shown++] = level;
    TRY(sort_by_key(tally.shown, shown, tally.order));
    row_integer(listing, "missing", (int64_t)missing);
    row_open_object(listing, "counts");
    for (size_t i = 0; i < shown; i++) {
        uint64_t level = tally.shown[tally.order[i]];
        row_field(listing, &(Field){column->levels[level], FIELD_NUMBER, tally.counts[level]});
        tally.counts[level] = 0;
    }
    row_close_object(listing);
    return STATUS_OK;
}

static Status list_groups(const View *view, Listing *listing, const Grouping *groups, const Str *labels,
                          const Column *column) {
    SCOPED(arena_free) Arena scratch = {0};
    Tally tally;
    TRY(ALLOC(&scratch, tally.counts, column->level_count));
    TRY(ALLOC(&scratch, tally.shown, column->level_count));
    TRY(ALLOC(&scratch, tally.order, column->level_count));
    size_t count = groups->count + (group_size(groups, groups->count) > 0);
    for (size_t group = listing_start(listing); group < count; group++) {
        if (!group_size(groups, group) && !view->clusters[group].live)
            continue;
        if (!listing_row(listing, group))
            break;
        const uint32_t *rows = groups->members + groups->starts[group];
        row_number(listing, "cluster", group < groups->count ? (double)group : NAN);
        row_str(listing, "label", group < groups->count ? labels[group] : (Str){0});
        row_integer(listing, "documents", (int64_t)group_size(groups, group));
        if (column->categorical)
            TRY(add_counts(listing, column, rows, group_size(groups, group), tally));
        else
            add_spread(listing, column->numbers, rows, group_size(groups, group));
    }
    json_add_text(listing_extras(listing), "field", column->name);
    json_add_text(listing_extras(listing), "type", column->categorical ? "categorical" : "numeric");
    return STATUS_OK;
}

Status view_list_breakdown(View *view, const char *name, bool as_category, const cJSON *filter_json,
                           Listing *listing) {
    if (!name)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "field", "Name a field, as in ?field=sentiment.");
    const CorpusField *field;
    Filter filter;
    if (view->waiting)
        return STATUS_OK;
    TRY(corpus_require_field(&view->at->corpus, name, "field", &field));
    TRY(view_take_members(view, filter_json, &filter));

    const MemberColumn *joined;
    const Members *members = view->members;
    int32_t *clusters;
    Str *labels;
    Grouping groups;
    TRY(view_column(view, (ColumnRequest){name, as_category || field->type != FIELD_NUMBER}, &filter,
                    &joined));
    TRY(view->functions->labels(view, &labels));
    TRY(ALLOC(&view->at->arena, clusters, joined->count));
    for (size_t i = 0; i < joined->count; i++)
        clusters[i] = members->assignments.labels[joined->members[i]];
    TRY(group_by_label(&view->at->arena, clusters, joined->count, members->k, &groups));
    return list_groups(view, listing, &groups, labels, &joined->column);
}
