#include "counters.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* By a status's first digit. */
enum { STATUS_CLASSES = 6 };

/* Of the buckets of durations, in seconds. */
static const double bounds[] = {0.001, 0.005, 0.02, 0.1, 0.5, 2, 10, 60, INFINITY};

struct RouteCounters {
    const Route *route;
    char labels[160];
    _Atomic uint64_t by_class[STATUS_CLASSES], by_duration[COUNT_OF(bounds)], microseconds;
};

static int by_route(const void *a, const void *b) {
    uintptr_t first = (uintptr_t) * (const Route *const *)a, second = (uintptr_t) * (const Route *const *)b;
    return (first > second) - (first < second);
}

Status counters_create(Counters *counters, const Route *const *tables) {
    SCOPED(buffer_free) Buffer all = {0};
    buffer_append(&all, &(RouteCounters){.labels = "method=\"\",route=\"\""}, sizeof(RouteCounters));
    for (const Route *const *table = tables; *table; table++) {
        for (const Route *route = *table; route->method; route++) {
            RouteCounters entry = {route};
            snprintf(entry.labels, sizeof entry.labels, "method=\"%s\",route=\"%s\"", route->method,
                     route->path);
            buffer_append(&all, &entry, sizeof entry);
        }
    }
    TRY(buffer_status(&all));
    counters->routes = BUFFER_ITEMS(&all, RouteCounters);
    counters->route_count = BUFFER_COUNT(&all, RouteCounters);
    all = (Buffer){0};
    qsort(counters->routes, counters->route_count, sizeof(RouteCounters), by_route);
    return STATUS_OK;
}

void counters_free(Counters *counters) {
    free(counters->routes);
}

void counters_record(Counters *counters, const Route *route, unsigned status, double seconds) {
    RouteCounters *entry = bsearch(&route, counters->routes, counters->route_count, sizeof *entry, by_route);
    size_t bucket = 0;
    while (seconds > bounds[bucket])
        bucket++;
    entry->by_class[status / 100]++;
    entry->by_duration[bucket]++;
    entry->microseconds += (uint64_t)(seconds * 1e6);
}

void metric_describe(Buffer *text, const char *name, const char *type, const char *help) {
    buffer_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metric_write(Buffer *text, const char *name, const char *type, const char *help, double value) {
    metric_describe(text, name, type, help);
    buffer_printf(text, "%s %.15g\n", name, value);
}

static void write_histogram(Buffer *text, const char *name, const RouteCounters *entry) {
    uint64_t total = 0;
    for (size_t bucket = 0; bucket < COUNT_OF(bounds); bucket++) {
        total += entry->by_duration[bucket];
        buffer_printf(text, "%s_bucket{%s,le=\"", name, entry->labels);
        if (isinf(bounds[bucket]))
            buffer_append_str(text, STR("+Inf"));
        else
            json_write_number(text, bounds[bucket]);
        buffer_printf(text, "\"} %" PRIu64 "\n", total);
    }
    buffer_printf(text, "%s_sum{%s} %.6f\n%s_count{%s} %" PRIu64 "\n", name, entry->labels,
                  (double)entry->microseconds * 1e-6, name, entry->labels, total);
}

void counters_write(const Counters *counters, Buffer *text) {
    const char *requests = "kindred_http_requests_total",
               *durations = "kindred_http_request_duration_seconds";
    const RouteCounters *end = counters->routes + counters->route_count;
    metric_describe(text, requests, "counter", "Requests, by route and class of status.");
    for (const RouteCounters *entry = counters->routes; entry < end; entry++)
        for (int digit = 0; digit < STATUS_CLASSES; digit++)
            if (entry->by_class[digit])
                buffer_printf(text, "%s{%s,status=\"%dxx\"} %" PRIu64 "\n", requests, entry->labels, digit,
                              entry->by_class[digit]);
    metric_describe(text, durations, "histogram", "From a request's first line to its reply's last byte.");
    for (const RouteCounters *entry = counters->routes; entry < end; entry++)
        if (entry->microseconds)
            write_histogram(text, durations, entry);
    metric_write(text, "kindred_http_cache_hits_total", "counter", "Replies taken from the cache.",
                 (double)counters->cache_hits);
    metric_write(text, "kindred_http_received_bytes_total", "counter", "Bytes of request bodies.",
                 (double)counters->received_bytes);
    metric_write(text, "kindred_http_sent_bytes_total", "counter", "Bytes of reply bodies.",
                 (double)counters->sent_bytes);
}
