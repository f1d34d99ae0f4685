#include "kindred/base/caller.h"

static _Thread_local RunControl *caller;

void caller_set(RunControl *control) {
    caller = control;
}

RunControl *caller_or(RunControl *fallback) {
    return caller ? caller : fallback;
}

Run caller_run(void) {
    return (Run){.control = caller};
}

Status caller_check(void) {
    return run_check(&(Run){.control = caller});
}
