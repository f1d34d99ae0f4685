/* Makes features and stores them. The job's spec is the request as it was posted. */
#include "kindred/model/models.h"
#include "kindred/model/open_result.h"
#include "kindred/model/training_set.h"

static Status read_spec(Arena *arena, const cJSON *body, const Corpus *corpus, FeatureSpec *spec) {
    TRY(json_only_keys(body, CHOICES("features", "filter")));
    return feature_spec_read(arena, body, corpus, (FeatureUse){0}, spec);
}

static Status run_vectorization(Job *job) {
    Run run = run_stage(&job->run, NULL, 0, 0.95);
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(snapshot_close) Snapshot at = {0};
    FeatureSpec spec;
    TrainingSet training;
    TRY(json_parse(str_from(job->record.spec), &body));
    TRY(snapshot_open(job->host, job->record.corpus_id, &at));
    TRY(read_spec(job->arena, body, &at.corpus, &spec));
    TRY(training_set_read(&run, job->arena, &at, NULL, &spec, NULL, &training));

    Bundle bundle = {.arena = job->arena};
    TRY(training_set_save(&training, &bundle));
    SCOPED(json_free) cJSON *resource = json_object();
    training_set_add_shape(resource, &training);
    feature_spec_echo(json_add_object(resource, "spec"), &spec);
    json_add_warnings(resource, run.warnings);
    return result_save(job, (Result){.kind = "vectorization", .redacted = training.sequence}, resource,
                       &bundle);
}

const JobKind job_kind_vectorization = {"vectorization", "vectorization", run_vectorization};

Status service_submit_vectorization(Service *service, Str corpus_name, const cJSON *body, int64_t *job) {
    SCOPED(snapshot_close) Snapshot at = {0};
    FeatureSpec spec;
    Shape shape;
    size_t memory;
    TRY(snapshot_open_named(service, corpus_name, &at));
    TRY(read_spec(&at.arena, body, &at.corpus, &spec));
    TRY(feature_spec_estimate(at.read, &spec, &at.corpus, &shape, &memory));
    transaction_end(&at.read);
    return service_submit_job(service, &job_kind_vectorization, &at.corpus, body, memory, job);
}
