/* Regressions of a field on a model's clusters. They are results of the kind "regression", and are deleted
 * with their model. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

extern const JobKind job_kind_regression;

/* Refuses what it can, then queues the job. */
Status service_start_regression(Service *service, Str model_id, const cJSON *body, int64_t *job_id);

Status service_list_model_regressions(Service *service, Str model_id, Listing *listing);
