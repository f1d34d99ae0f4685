/* Stores results again, redacted, soon after their documents are deleted. For the upkeep thread. */
#pragma once

#include "kindred/service/service.h"

/* Finds the results and failed jobs that may quote what has been erased. Call every few seconds. */
Status erasure_schedule(Service *service);

/* Redacts one result that is due. `*more` is false if none was. */
Status erasure_step(Service *service, bool *more);
