#include "kindred/base/run.h"

#include "kindred/base/clock.h"
#include "kindred/base/str.h"

#include <stdarg.h>
#include <stdio.h>

Status run_check(const Run *run) {
    if (run->control && atomic_load_explicit(&run->control->cancelled, memory_order_relaxed))
        return FAIL(STATUS_CANCELLED, "cancelled", "The job was cancelled.");
    if (run->deadline > 0 && clock_seconds() > run->deadline)
        return FAIL(STATUS_TOO_LARGE, "time_limit",
                    "The work ran past its time limit. Use fewer documents, or raise max-job-seconds.");
    return STATUS_OK;
}

Run run_stage(const Run *run, const char *stage, double from, double to) {
    Run part = *run;
    part.progress_from = run->progress_from + from * run->progress_span;
    part.progress_span = (to - from) * run->progress_span;
    if (run->control && stage)
        atomic_store(&run->control->stage, stage);
    run_progress(&part, 0);
    return part;
}

void run_progress(const Run *run, double fraction) {
    if (!run->control)
        return;
    double reached = run->progress_from + (fraction < 1 ? fraction : 1) * run->progress_span;
    double shown = atomic_load(&run->control->progress);
    while (reached > shown && !atomic_compare_exchange_weak(&run->control->progress, &shown, reached)) {
    }
}

void run_warn(const Run *run, const char *format, ...) {
    Warnings *warnings = run->warnings;
    if (!warnings || warnings->count == WARNING_LIMIT)
        return;
    /* A character longer than is kept, so that str_copy_valid() makes the cut and not vsnprintf(). */
    char sentence[WARNING_SIZE + 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    char *added = warnings->items[warnings->count];
    str_copy_valid(added, WARNING_SIZE, str_from(sentence));
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i], added) == 0)
            return;
    warnings->count++;
}
