/* From a training set to a model, as a resource and a bundle, ready to be stored. */
#pragma once

#include "kindred/model/open_result.h"
#include "kindred/model/spec.h"
#include "kindred/model/training_set.h"

typedef struct {
    ModelSpec spec;
    TrainingSet training;
    Clustering clustering;
    const Str *former_labels; /* as in a DescriptionInput */
    double fit_seconds, describe_seconds;
    Bundle bundle;
} Build;

/* Each step follows the one before, and allocates in the bundle's arena. */
Status build_fit(const Run *run, Build *build);

/* Puts the description and the summary in the bundle. */
Status build_describe(const Run *run, Build *build);

/* Puts the members and the trees there too. The predictor is left to the caller. */
Status build_pack(const Run *run, Build *build);

cJSON *build_resource(const Run *run, const Build *build);

/* A request for a model, checked against its corpus. It borrows from the request's body. */
typedef struct {
    ModelSpec spec;
    Result vectorization; /* with an id of 0 unless the request names one */
    cJSON *vectorization_summary;
} ModelPlan;

/* `read` is NULL for documents that are not stored. */
Status model_plan_read(Arena *arena, Transaction *read, const Corpus *corpus, const Settings *settings,
                       const cJSON *body, ModelPlan *plan);
void model_plan_free(ModelPlan *plan);
