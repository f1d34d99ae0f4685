#include "kindred/model/build.h"

#include "kindred/base/clock.h"
#include "kindred/model/parts.h"
#include "summary.h"

#include <math.h>

static Status read_vectorization(Arena *arena, Transaction *read, const Corpus *corpus, ModelPlan *plan) {
    Status status = read ? result_find(read, "vectorization", str_from(plan->spec.vectorization), arena,
                                       &plan->vectorization)
                         : STATUS_NOT_FOUND;
    if (status == STATUS_NOT_FOUND || (status == STATUS_OK && plan->vectorization.corpus_id != corpus->id))
        return FAIL_FIELD(STATUS_INVALID, "vectorization_not_found", "vectorization",
                          "These documents have no vectorization `%.80s`. Give one of theirs, or `features`.",
                          plan->spec.vectorization);
    TRY(status);
    TRY(json_parse(str_from(plan->vectorization.summary), &plan->vectorization_summary));
    return model_spec_read_features(arena, json_get(plan->vectorization_summary, "spec"), NULL, &plan->spec);
}

Status model_plan_read(Arena *arena, Transaction *read, const Corpus *corpus, const Settings *settings,
                       const cJSON *body, ModelPlan *plan) {
    TRY(model_spec_read_method(arena, body, settings, &plan->spec));
    const CorpusField *field;
    if (plan->spec.group_field)
        TRY(corpus_require_field(corpus, plan->spec.group_field, "params.field", &field));
    if (plan->spec.vectorization)
        return read_vectorization(arena, read, corpus, plan);
    return model_spec_read_features(arena, body, corpus, &plan->spec);
}

void model_plan_free(ModelPlan *plan) {
    json_free(&plan->vectorization_summary);
}

Status build_fit(const Run *run, Build *build) {
    double start = clock_seconds();
    Run fitting = run_stage(run, "clustering", 0.25, 0.88);
    fitting.seed = (uint64_t)build->spec.seed;
    build->spec.clustering.groups = build->training.groups;
    TRY(clustering_fit(&fitting, build->bundle.arena, &build->spec.clustering, &build->training.features,
                       &build->clustering));
    build->fit_seconds = clock_seconds() - start;
    return STATUS_OK;
}

Status build_describe(const Run *run, Build *build) {
    double start = clock_seconds();
    Run describing = run_stage(run, "describing", 0.88, 0.95);
    const Features *features = &build->training.features;
    const Fit *fit = &build->clustering.fit;
    DescriptionInput input = {.features = features,
                              .texts = build->training.texts,
                              .k = fit->k,
                              .labels = fit->assignments.labels,
                              .scores = fit->assignments.scores,
                              .term_probabilities = fit->term_probabilities,
                              .weights = fit->assignments.weights,
                              .names = fit->names,
                              .vectorizer = &build->training.vectorizer,
                              .former_labels = build->former_labels};
    SCOPED(arena_free) Arena scratch = {0};
    Description description;
    TRY(description_make(&describing, build->bundle.arena, &input, &build->bundle));
    TRY(description_load(&scratch, &build->bundle, &description));
    FitResults results = {&build->training, &build->clustering, &description,
                          build->spec.features.options.standardize == 1};
    TRY(summary_save(&describing, &results, &build->bundle));
    build->describe_seconds = clock_seconds() - start;
    return STATUS_OK;
}

Status build_pack(const Run *run, Build *build) {
    TRY(members_save(&build->training, &build->clustering, &build->bundle));
    return trees_save(run, &build->training.features, &build->clustering, &build->bundle);
}

static void add_seconds(cJSON *timings, const char *stage, double seconds) {
    json_add_number(timings, stage, round(seconds * 1e4) / 1e4);
}

cJSON *build_resource(const Run *run, const Build *build) {
    const Clustering *clustering = &build->clustering;
    cJSON *resource = json_object();
    json_add_text(resource, "algorithm", build->spec.clustering.algorithm->name);
    json_add_integer(resource, "k", (int64_t)clustering->fit.k);
    json_add_text(resource, "criterion",
                  clustering->criterion == OPTION_UNSET ? NULL : criterion_names[clustering->criterion]);
    summary_add_counts(resource, &build->training, clustering);
    json_add_text(resource, "vectorization", build->spec.vectorization);
    json_add(resource, "spec", model_spec_echo(&build->spec));
    training_set_add_shape(json_add_object(resource, "features"), &build->training);
    json_add_warnings(resource, run->warnings);
    cJSON *timings = json_add_object(resource, "timings");
    add_seconds(timings, "load", build->training.load_seconds);
    add_seconds(timings, "features", build->training.features_seconds);
    add_seconds(timings, "fit", build->fit_seconds);
    add_seconds(timings, "describe", build->describe_seconds);
    return resource;
}
