/* Stores a job's result, in the commit that marks its success. */
#include "kindred/model/open_result.h"

#include <stdio.h>

enum { ID_SIZE = 24 };

Status result_save_rest(Job *job, Result result, const cJSON *summary, const Bundle *bundle,
                        StagedBundle *staged) {
    Service *service = job->host;
    Run run = run_stage(&job->run, "saving", 0.95, 1);
    Str text;
    TRY(json_print(job->arena, summary, &text));
    if (bundle)
        TRY(bundles_stage(service->database, &run, bundle, staged));

    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    if (bundle)
        TRY(bundles_publish(write, staged));
    result.corpus_id = job->record.corpus_id;
    result.bundle = staged->id;
    result.summary = text.data;
    TRY(results_add(write, &result));
    char id[ID_SIZE];
    snprintf(id, sizeof id, "%lld", (long long)result.id);
    return job_succeed(job, &write, id);
}

Status result_save(Job *job, Result result, const cJSON *summary, const Bundle *bundle) {
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    return result_save_rest(job, result, summary, bundle, &staged);
}
