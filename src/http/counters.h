/* What /metrics counts. */
#pragma once

#include "kindred/http/route.h"

typedef struct RouteCounters RouteCounters;

typedef struct {
    RouteCounters *routes; /* the first is for requests that fit no route */
    size_t route_count;
    _Atomic uint64_t cache_hits, received_bytes, sent_bytes;
} Counters;

Status counters_create(Counters *counters, const Route *const *tables);
void counters_free(Counters *counters);
void counters_record(Counters *counters, const Route *route, unsigned status, double seconds);

/* These write Prometheus's text format. */
void counters_write(const Counters *counters, Buffer *text);
void metric_describe(Buffer *text, const char *name, const char *type, const char *help);
void metric_write(Buffer *text, const char *name, const char *type, const char *help, double value);
