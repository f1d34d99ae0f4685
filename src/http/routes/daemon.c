/* The daemon's health and its figures for Prometheus. */
#include "../server_state.h"
#include "kindred/corpus/text_vectors.h"
#include "kindred/monitor/monitors.h"

#include <dirent.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Each cluster is a series of its own to Prometheus, so their number is bounded. */
enum { CLUSTERS_A_MONITOR = 200 };

static Status get_health(Request *request) {
    return reply_bytes(request, "application/json",
                       STR("{\"status\":\"ok\",\"version\":\"" KINDRED_VERSION "\"}\n"));
}

static double resident_bytes(void) {
    double pages = NAN;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return NAN;
    bool found = fscanf(file, "%*f %lf", &pages) == 1;
    fclose(file);
    return found ? pages * (double)sysconf(_SC_PAGESIZE) : NAN;
}

static double open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return NAN;
    double count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void write_jobs(Buffer *text, JobCounts jobs) {
    metric_write(text, "kindred_jobs_queued", "gauge", "Jobs waiting to run.", (double)jobs.queued);
    metric_write(text, "kindred_jobs_running", "gauge", "Jobs running.", (double)jobs.running);
    metric_write(text, "kindred_jobs_memory_bytes", "gauge", "Their estimated memory.", (double)jobs.memory);
    metric_write(text, "kindred_jobs_succeeded_total", "counter", "Jobs that succeeded.",
                 (double)jobs.succeeded);
    metric_write(text, "kindred_jobs_failed_total", "counter", "Jobs that failed.", (double)jobs.failed);
    metric_write(text, "kindred_jobs_cancelled_total", "counter", "Jobs cancelled.", (double)jobs.cancelled);
}

/* By id alone: Prometheus would keep a label's words after their documents had been deleted. */
static void write_clusters(Buffer *text, Service *service) {
    static const struct {
        const char *name, *help, *within, *key;
    } gauges[] = {
        {"kindred_cluster_documents", "A cluster's documents in its monitor's window.", NULL, "size"},
        {"kindred_cluster_recent_documents", "Those of the last day, or half the window if that is less.",
         "trend", "current"},
        {"kindred_cluster_negative_documents", "Those in the window whose sentiment is negative.",
         "sentiment", "negative"},
        {"kindred_cluster_positive_documents", "Those in the window whose sentiment is positive.",
         "sentiment", "positive"},
    };
    SCOPED(json_free) cJSON *clusters = json_array();
    service_count_clusters(service, CLUSTERS_A_MONITOR, clusters);
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        const cJSON *cluster;
        metric_describe(text, gauges[i].name, "gauge", gauges[i].help);
        cJSON_ArrayForEach(cluster, clusters) {
            const cJSON *value =
                json_get(gauges[i].within ? json_get(cluster, gauges[i].within) : cluster, gauges[i].key);
            if (value && !json_lost_a_child(cluster))
                buffer_printf(text, "%s{monitor=\"%s\",cluster=\"%d\"} %.0f\n", gauges[i].name,
                              json_get(cluster, "monitor")->valuestring, json_get(cluster, "id")->valueint,
                              value->valuedouble);
        }
    }
}

static Status get_metrics(Request *request) {
    const Server *server = ((Exchange *)request)->server;
    Buffer *text = &reply_stream(request, "text/plain; version=0.0.4; charset=utf-8")->buffer;
    counters_write(&server->counters, text);
    write_jobs(text, jobs_count(request->service->jobs));
    write_clusters(text, request->service);
    metric_write(text, "kindred_texts_encoded_total", "counter", "Texts encoded for want of a stored vector.",
                 (double)text_vectors_encoded());
    metric_write(text, "kindred_http_connections", "gauge", "Open connections.",
                 (double)server->connections.admitted);
    metric_write(text, "kindred_http_waiting_requests", "gauge", "Long polls being held.",
                 (double)server->waiting_room.count);
    metric_write(text, "process_cpu_seconds_total", "counter", "User and system time.",
                 (double)clock() / CLOCKS_PER_SEC);
    metric_write(text, "process_resident_memory_bytes", "gauge", "Resident memory.", resident_bytes());
    struct mallinfo2 heap = mallinfo2();
    metric_write(text, "kindred_allocated_bytes", "gauge", "Memory in use, without what the allocator keeps.",
                 (double)(heap.uordblks + heap.hblkhd));
    metric_write(text, "process_open_fds", "gauge", "Open descriptors.", open_descriptors());
    return buffer_status(text);
}

const Route daemon_routes[] = {
    {"GET", "/healthz", get_health, ROUTE_PUBLIC, .version = version_constant},
    {"GET", "/metrics", get_metrics},
    {0},
};
