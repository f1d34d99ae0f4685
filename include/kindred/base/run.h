/* What every long loop is given: seed, cancel flag, progress, memory budget and the compute pool. */
#pragma once

#include "kindred/base/status.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct Pool Pool;

/* Shared between a run and whoever watches it. */
typedef struct {
    atomic_bool cancelled;
    _Atomic(const char *) stage; /* a string literal */
    _Atomic double progress;     /* 0 to 1 over the whole run; never falls */
} RunControl;

enum { WARNING_LIMIT = 16, WARNING_SIZE = 320 };

typedef struct {
    size_t count;
    char items[WARNING_LIMIT][WARNING_SIZE];
} Warnings;

/* A value: copy it to change the seed or to collect warnings apart. {0} runs on the calling thread,
 * with no limits. */
typedef struct {
    Pool *pool;
    RunControl *control;
    Warnings *warnings;
    uint64_t seed;
    size_t memory_budget; /* bytes; 0 is no limit */
    double deadline;      /* on clock_seconds(); 0 is never */
    double progress_from; /* the part of the whole that this run's 0 to 1 covers */
    double progress_span;
} Run;

/* Fails once the run is cancelled or out of time. parallel_for() asks before each chunk. */
Status run_check(const Run *run);

/* The part of `run` between two fractions of its progress. A NULL `stage` keeps the current name. */
Run run_stage(const Run *run, const char *stage, double from, double to);
void run_progress(const Run *run, double fraction);

/* A sentence for the user. Repeats are dropped. Not for use inside a parallel loop. */
void run_warn(const Run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
