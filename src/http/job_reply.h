/* For routes that start a job. Give them ROUTE_WAITS. */
#pragma once

#include "kindred/http/route.h"

/* Answers with the job and its Location: 200 once it has ended, else 202, held back as `?wait=` asks. */
Status reply_job(Request *request, int64_t id);
