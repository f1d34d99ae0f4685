/* Makes features and stores them. The job's spec is the request as it was posted. */
#include "kindred/corpus/corpora.h"
#include "kindred/model/results.h"
#include "kindred/model/training_set.h"
#include "kindred/model/vectorizations.h"

static Status read_spec(Arena *arena, const cJSON *body, const Corpus *corpus, FeatureSpec *spec) {
    TRY(json_only_keys(body, CHOICES("features", "filter")));
    return feature_spec_read(arena, body, corpus, (FeatureUse){0}, spec);
}

static Status run_vectorization(Job *job) {
    Service *service = job->host;
    Run run = run_stage(&job->run, NULL, 0, 0.95);
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    FeatureSpec spec;
    TrainingSet training;
    TRY(json_parse(str_from(job->record.spec), &body));
    TRY(transaction_read(service->database, &read));
    TRY(corpora_get(read, job->record.corpus_id, job->arena, &corpus));
    TRY(read_spec(job->arena, body, &corpus, &spec));
    TRY(training_set_read(&run, job->arena, &read, &corpus, &spec, NULL, &training));

    Bundle bundle = {.arena = job->arena};
    TRY(training_set_save(&training, &bundle));
    SCOPED(json_free) cJSON *resource = json_object();
    training_set_add_shape(resource, &training);
    feature_spec_echo(json_add_object(resource, "spec"), &spec);
    json_add_warnings(resource, run.warnings);
    return service_save_result(job, (Result){.kind = "vectorization", .redacted = training.sequence},
                               resource, &bundle);
}

const JobKind job_kind_vectorization = {"vectorization", "vectorization", run_vectorization};

Status service_submit_vectorization(Service *service, Str corpus_name, const cJSON *body, int64_t *job) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    FeatureSpec spec;
    Shape shape;
    size_t memory;
    TRY(transaction_read(service->database, &read));
    TRY(service_find_corpus(read, corpus_name, &scratch, &corpus));
    TRY(read_spec(&scratch, body, &corpus, &spec));
    TRY(feature_spec_estimate(read, &spec, &corpus, &shape, &memory));
    transaction_end(&read);
    return service_submit_job(service, &job_kind_vectorization, &corpus, body, memory, job);
}
