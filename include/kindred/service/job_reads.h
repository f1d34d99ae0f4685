/* Jobs, as users see them. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

Status service_get_job(Service *service, int64_t id, cJSON **reply, bool *ended);

/* Newest first. `state` is a JobState or negative; `corpus` may be NULL. */
Status service_list_jobs(Service *service, int state, const char *corpus, Listing *listing);
