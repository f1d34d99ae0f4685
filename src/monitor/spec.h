/* A monitor's settings, as a PUT gives them. */
#pragma once

#include "kindred/model/spec.h"
#include "watch.h"

typedef struct {
    const char *corpus;
    int64_t window;
    bool wall_clock, manual;
    int64_t every, after_documents;
    const char *model; /* JSON */
    Filter filter;     /* the model's */
    WatchList watches;
    Arena arena;
} MonitorSpec;

/* Checks all that can be checked without the corpus. */
Status monitor_spec_read(const cJSON *body, const Settings *settings, MonitorSpec *spec);
void monitor_spec_free(MonitorSpec *spec);

/* Adds the keys of a request. */
void monitor_spec_echo(cJSON *object, const MonitorSpec *spec);

/* Reads `model`, refusing what a monitor cannot follow. `corpus` is NULL while there are no documents. */
Status monitor_model_read(Arena *arena, const cJSON *body, const Settings *settings, const Corpus *corpus,
                          ModelSpec *model);
