#pragma once

#include "kindred/model/open_result.h"

/* Stores the result and ends the job. It comes with its kind, and any parent and `redacted`. `bundle` may be
 * NULL. */
Status result_save(Job *job, Result result, const cJSON *summary, const Bundle *bundle);
