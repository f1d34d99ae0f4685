/* Known groups as clusters: each value of a field is one. A new document goes to the nearest group's mean. */
#include "kindred/cluster/kmeans.h"

enum { MOST_GROUPS = 10000 };

typedef struct {
    const char *field;
} GroupsParams;

static const Option options[] = {
    {"field", OPTION_TEXT, offsetof(GroupsParams, field), NULL, "The field whose values are the clusters."},
    {0},
};

static const char *group_field(const void *params) {
    return ((const GroupsParams *)params)->field;
}

static Status check(const void *params, UNUSED const Shape *shape, UNUSED size_t memory_budget) {
    if (!group_field(params))
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "params.field",
                          "`groups` needs `params.field`, the field whose values are the clusters.");
    return STATUS_OK;
}

static size_t memory(UNUSED const void *params, const Shape *shape) {
    return centroids_memory(shape) + 8 * shape->rows;
}

static Status fit_groups(const Run *run, Arena *arena, const FitInput *input, Fit *fit) {
    const Column *groups = input->groups;
    const char *field = group_field(input->params);
    size_t rows = input->features->rows, grouped = 0;
    for (size_t row = 0; groups && row < rows; row++)
        grouped += groups->codes[row] >= 0;
    if (grouped == 0)
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", "params.field",
                          "No usable document has a value for `%s`. Name a field that they have.", field);
    if (groups->level_count > MOST_GROUPS)
        return FAIL_FIELD(
            STATUS_INVALID, "too_many_groups", "params.field",
            "`%s` has %zu different values, and the most groups is %d. Name a field with fewer.", field,
            groups->level_count, MOST_GROUPS);

    fit->k = groups->level_count;
    TRY(COPY(arena, fit->assignments.labels, groups->codes, rows));
    TRY(ALLOC(arena, fit->assignments.reasons, rows));
    for (size_t row = 0; row < rows; row++)
        fit->assignments.reasons[row] = groups->codes[row] < 0 ? REASON_MISSING_VALUE : REASON_NONE;
    TRY(ALLOC(arena, fit->names, fit->k));
    for (size_t group = 0; group < fit->k; group++)
        TRY(str_copy(arena, groups->levels[group], &fit->names[group]));
    return centroids_from_labels(run, arena, &input->features->matrix, false, fit);
}

const Algorithm algorithm_groups = {
    .name = "groups",
    .summary = "Takes a field's values as the clusters, so that known groups get terms and metrics.",
    .sources = EVERY_SOURCE,
    .k_mode = K_NONE,
    .params = options,
    .params_size = sizeof(GroupsParams),
    .group_field = group_field,
    .check = check,
    .memory = memory,
    .fit = fit_groups,
    .predict = centroids_predict,
};
