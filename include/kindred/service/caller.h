/* The cancel flag of whoever this thread is working for, which service_run() prefers to the daemon's own. */
#pragma once

#include "kindred/base/run.h"

/* NULL for none. */
void caller_set(RunControl *control);
RunControl *caller_or(RunControl *fallback);
