/* The cancel flag of whoever this thread is working for, which service_run() prefers to the daemon's own. */
#pragma once

#include "kindred/base/run.h"

/* NULL for none. */
void caller_set(RunControl *control);
RunControl *caller_or(RunControl *fallback);

/* On this thread and without limits, until the caller leaves. */
Run caller_run(void);

/* Fails once the caller has left. */
Status caller_check(void);
