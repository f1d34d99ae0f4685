/* Fits a model. The job's spec is the request as it was posted. */
#include "kindred/corpus/corpora.h"
#include "kindred/model/build.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"

static Status gather(Job *job, const cJSON *body, ModelPlan *plan, Build *build) {
    Service *service = job->host;
    Run run = run_stage(&job->run, NULL, 0, 0.25);
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    TRY(transaction_read(service->database, &read));
    TRY(corpora_get(read, job->record.corpus_id, job->arena, &corpus));
    TRY(model_plan_read(job->arena, read, &corpus, service->settings, body, plan));
    build->spec = plan->spec;
    const char *group_field = plan->spec.group_field;
    if (plan->vectorization.id)
        return training_set_load(service, &run, job->arena, read, &corpus, &plan->vectorization, group_field,
                                 &build->training);
    return training_set_read(&run, job->arena, &read, &corpus, &plan->spec.features, group_field,
                             &build->training);
}

static Status run_model(Job *job) {
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(model_plan_free) ModelPlan plan = {0};
    Build build = {.bundle = {.arena = job->arena}};
    TRY(json_parse(str_from(job->record.spec), &body));
    TRY(gather(job, body, &plan, &build));
    TRY(build_fit(&job->run, &build));
    TRY(build_describe(&job->run, &build));
    TRY(build_pack(&job->run, &build));
    const Fit *fit = &build.clustering.fit;
    TRY(predictor_save(&build.training.vectorizer, &fit->state, NULL, fit->k, &build.bundle));
    SCOPED(json_free) cJSON *resource = build_resource(&job->run, &build);
    return service_save_result(job, (Result){.kind = "model", .redacted = build.training.sequence}, resource,
                               &build.bundle);
}

const JobKind job_kind_model = {"model", "model", run_model};

Status service_submit_model(Service *service, Str corpus_name, const cJSON *body, int64_t *job) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    SCOPED(model_plan_free) ModelPlan plan = {0};
    Corpus corpus;
    Shape shape;
    size_t memory;
    TRY(transaction_read(service->database, &read));
    TRY(service_find_corpus(read, corpus_name, &scratch, &corpus));
    TRY(model_plan_read(&scratch, read, &corpus, service->settings, body, &plan));
    if (plan.vectorization.id)
        feature_spec_measure(plan.vectorization_summary, &plan.spec.features, &corpus, &shape, &memory);
    else
        TRY(feature_spec_estimate(read, &plan.spec.features, &corpus, &shape, &memory));
    transaction_end(&read);
    TRY(clustering_check(&plan.spec.clustering, &shape, service_run(service).memory_budget));
    memory += clustering_memory(&plan.spec.clustering, &shape);
    return service_submit_job(service, &job_kind_model, &corpus, body, memory, job);
}
