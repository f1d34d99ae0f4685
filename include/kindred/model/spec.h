/* What a request for a model asks for. */
#pragma once

#include "kindred/cluster/clustering.h"
#include "kindred/model/feature_spec.h"
#include "kindred/model/given_themes.h"
#include "kindred/service/settings.h"

typedef struct {
    ClusteringSpec clustering;
    FeatureSpec features;
    GivenThemes given;
    int64_t seed;
    const char *vectorization; /* the id of one that stands for `features`, or NULL */
    const char *group_field;   /* or NULL */
} ModelSpec;

/* All but the features, which come from feature_spec_read() or from the vectorization. */
Status model_spec_read_method(Arena *arena, const cJSON *body, const Settings *settings, ModelSpec *spec);

/* The features of `body`, and what else depends on the corpus, which may be NULL for an echoed body. */
Status model_spec_read_features(Arena *arena, const cJSON *body, const Corpus *corpus, ModelSpec *spec);

/* Both, from the `spec` of a stored model. */
Status model_spec_read_stored(Arena *arena, const cJSON *resource, ModelSpec *spec);

/* Every effective option, fit to be posted again. */
cJSON *model_spec_echo(const ModelSpec *spec);
