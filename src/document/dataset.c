#include "kindred/document/dataset.h"

const char *reason_name(Reason reason) {
    static const char *const names[] = {
        [REASON_NONE] = "none",         [REASON_NO_TEXT] = "no_text",
        [REASON_NO_TERMS] = "no_terms", [REASON_NO_VECTOR] = "no_vector",
        [REASON_NOISE] = "noise",       [REASON_MISSING_VALUE] = "missing_value",
        [REASON_POOR_FIT] = "poor_fit", [REASON_OUTLIER] = "outlier",
        [REASON_DELETED] = "deleted"};
    return (size_t)reason < COUNT_OF(names) ? names[reason] : "unknown";
}

const Column *dataset_column(const Dataset *dataset, const char *name, bool categorical) {
    for (size_t c = 0; c < dataset->column_count; c++)
        if (dataset->columns[c].categorical == categorical && strcmp(dataset->columns[c].name, name) == 0)
            return &dataset->columns[c];
    return NULL;
}
