/* A monitor's settings, as a PUT gives them. */
#pragma once

#include "kindred/model/spec.h"
#include "watch.h"

typedef struct {
    const char *corpus;
    int64_t window;
    bool wall_clock, manual;
    int64_t every, after_documents;
    const char *model;  /* JSON, without `params.themes` and `params.discover` */
    GivenThemes listed; /* those two, as a request gave them; a monitor reads its themes from the database */
    Filter filter;      /* the model's */
    WatchList watches;
    Arena arena;
} MonitorSpec;

/* Checks all that can be checked without the corpus. */
Status monitor_spec_read(const cJSON *body, const Settings *settings, MonitorSpec *spec);
void monitor_spec_free(MonitorSpec *spec);

/* Adds the keys of a request, with these themes. */
Status monitor_spec_echo(cJSON *object, const MonitorSpec *spec, GivenThemes listed);

/* Reads `model`, refusing what a monitor cannot follow. `corpus` is NULL while there are no documents. */
Status monitor_model_read(Arena *arena, const cJSON *body, const Settings *settings, const Corpus *corpus,
                          ModelSpec *model);

/* The same, with features that suit these themes. */
Status monitor_model_read_with(Arena *arena, const cJSON *body, const Corpus *corpus, GivenThemes given,
                               ModelSpec *model);
