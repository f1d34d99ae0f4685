/* Fits a model. The job's spec is the request as it was posted. */
#include "../remaining_features.h"
#include "kindred/base/parallel.h"
#include "kindred/corpus/sentiments.h"
#include "kindred/model/build.h"
#include "kindred/model/guide_rows.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"

static Status gather(Job *job, const cJSON *body, Snapshot *at, ModelPlan *plan, Build *build) {
    Service *service = job->host;
    Run run = run_stage(&job->run, NULL, 0, 0.25);
    TRY(snapshot_open(service, job->record.corpus_id, at));
    TRY(model_plan_read(job->arena, at->read, &at->corpus, service->settings, body, plan));
    sentiments_expect(service, &at->corpus);
    const ModelSpec *spec = &plan->spec;
    build->spec = *spec;
    if (!spec->vectorization)
        return training_set_read(&run, job->arena, at, NULL, &build->spec.features, spec->group_field,
                                 &build->training);
    SCOPED(result_close) OpenResult vectorization = {0};
    transaction_end(&at->read);
    TRY(result_open(service, "vectorization", str_from(spec->vectorization), &vectorization));
    return training_set_load(&run, job->arena, &vectorization, spec->group_field, &build->training);
}

typedef struct {
    Job *job;
    Build *build;
    StagedBundle *staged;
} Finishing;

static Status stage_members(const Finishing *finishing) {
    const Service *service = finishing->job->host;
    const Build *build = finishing->build;
    SCOPED(arena_free) Arena scratch = {0};
    Bundle members = {.arena = &scratch};
    TRY(members_save(&build->training, &build->clustering, &members));
    return bundles_stage(service->database, &finishing->job->run, &members, finishing->staged);
}

/* The members are most of a model's bytes, and writing takes one thread, so the others describe meanwhile. */
static Status stage_or_describe(void *context, Chunk chunk) {
    const Finishing *finishing = context;
    const Run *run = &finishing->job->run;
    Build *build = finishing->build;
    if (chunk.index == 0)
        return stage_members(finishing);
    TRY(build_describe(run, build));
    return trees_save(run, &build->training.features, &build->clustering, &build->bundle);
}

static Status run_model(Job *job) {
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(model_plan_free) ModelPlan plan = {0};
    SCOPED(snapshot_close) Snapshot at = {0};
    Build build = {.bundle = {.arena = job->arena}};
    TRY(json_parse(str_from(job->record.spec), &body));
    TRY(gather(job, body, &at, &plan, &build));
    Run guiding = run_stage(&job->run, NULL, 0.25, 0.25);
    TRY(guides_make(&guiding, job->arena, job->host, &build.spec.given, &build.spec.features.options,
                    &build.training, &build.spec.clustering.guides));
    TRY(build_fit(&job->run, &build));
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    TRY(parallel_for(&job->run, 2, 1, stage_or_describe, &(Finishing){job, &build, &staged}));
    const Fit *fit = &build.clustering.fit;
    TRY(predictor_save(&build.training.vectorizer, &fit->state, NULL, fit->k, &build.bundle));
    SCOPED(json_free) cJSON *resource = build_resource(&job->run, &build);
    return result_save_rest(job, (Result){.kind = "model", .redacted = build.training.sequence}, resource,
                            &build.bundle, &staged);
}

const JobKind job_kind_model = {"model", "model", run_model};

Status service_submit_model(Service *service, Str corpus_name, const cJSON *body, int64_t *job) {
    SCOPED(snapshot_close) Snapshot at = {0};
    SCOPED(model_plan_free) ModelPlan plan = {0};
    Shape shape;
    size_t memory;
    TRY(snapshot_open_named(service, corpus_name, &at));
    TRY(model_plan_read(&at.arena, at.read, &at.corpus, service->settings, body, &plan));
    TRY(given_themes_find_documents(&at, &plan.spec.given));
    if (plan.vectorization.id)
        feature_spec_measure(plan.vectorization_summary, &plan.spec.features, &at.corpus, &shape, &memory);
    else
        TRY(feature_spec_estimate(at.read, &plan.spec.features, &at.corpus, &shape, &memory));
    transaction_end(&at.read);
    TRY(clustering_check(&plan.spec.clustering, &shape, service_run(service).memory_budget));
    memory += clustering_memory(&plan.spec.clustering, &shape);
    return service_submit_job(service, &job_kind_model, &at.corpus, body, memory, job);
}
