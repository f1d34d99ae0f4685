/* The `features` and `filter` of a request, with the defaults that follow from the corpus. */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/render/json.h"
#include "kindred/store/documents.h"

typedef struct {
    FeatureOptions options; /* settled */
    const cJSON *filter_json;
    Filter filter;
    const char *left_out; /* the fields that the default passed over, if the user should hear of it */
} FeatureSpec;

/* What the features are for. {0} is a vectorization, which any algorithm may use. */
typedef struct {
    const Algorithm *algorithm;
    const char *group_field;
} FeatureUse;

/* The result borrows from `body`. Without a corpus, `body` must be one that was echoed. */
Status feature_spec_read(Arena *arena, const cJSON *body, const Corpus *corpus, FeatureUse use,
                         FeatureSpec *spec);
void feature_spec_echo(cJSON *object, const FeatureSpec *spec);

/* What to load. `group_field`, if any, is the last column. */
Status feature_spec_parts(Arena *arena, const FeatureSpec *spec, const Corpus *corpus,
                          const char *group_field, DatasetParts *parts);

/* Refuses a corpus or filter that leaves no documents. Without `read`, the filter is not counted. */
Status feature_spec_estimate(Transaction *read, const FeatureSpec *spec, const Corpus *corpus, Shape *shape,
                             size_t *memory);

/* The same for some of its documents; it must have at least one. */
void feature_spec_estimate_rows(const FeatureSpec *spec, const Corpus *corpus, size_t rows, Shape *shape,
                                size_t *memory);

/* The same for a stored vectorization, from its summary. */
void feature_spec_measure(const cJSON *summary, const FeatureSpec *spec, const Corpus *corpus, Shape *shape,
                          size_t *memory);
