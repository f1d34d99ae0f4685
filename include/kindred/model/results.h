/* Saving, listing, reading and deleting what jobs make, of any kind. */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/render/listing.h"
#include "kindred/service/service.h"
#include "kindred/store/corpora.h"
#include "kindred/store/results.h"

/* Queues the job that will make one. No transaction may be open on this thread. */
Status service_submit_job(Service *service, const JobKind *kind, const Corpus *corpus, const cJSON *spec,
                          size_t memory, int64_t *job);

/* Stores the result and ends the job. It comes with its kind, and any parent and `redacted`. `bundle` may be
 * NULL. */
Status service_save_result(Job *job, Result result, const cJSON *summary, const Bundle *bundle);

/* Fails as STATUS_NOT_FOUND, "KIND_not_found". */
Status service_find_result(Transaction *read, const char *kind, Str id, Arena *arena, Result *result);

/* Newest first. `corpus` may be absent and `parent_id` 0, for all. */
Status service_list_results(Service *service, const char *kind, Str corpus, int64_t parent_id,
                            Listing *listing);

/* `id`, `corpus` and `created_at`, then the summary. */
Status service_get_result(Service *service, const char *kind, Str id, cJSON **reply);
Status service_delete_result(Service *service, const char *kind, Str id);

/* Ids are numbers to us and strings to clients. */
void json_add_id(cJSON *parent, const char *key, int64_t id);
void json_add_warnings(cJSON *parent, const Warnings *warnings);
