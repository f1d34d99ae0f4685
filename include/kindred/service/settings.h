/* The daemon's settings. Each is a flag, a KINDRED_* variable and a key of the --config file, in that order
 * of precedence. All are set once loaded, except the texts marked as optional. */
#pragma once

#include "kindred/base/option.h"

typedef struct {
    const char *listen; /* HOST:PORT */
    const char *data_dir;
    int64_t threads; /* of the compute pool */
    int64_t workers; /* jobs that run at once */
    int log_level;   /* a LogLevel */
    TextList encoders;

    const char *api_key, *read_key; /* optional */
    const char *tls_cert, *tls_key; /* optional paths */
    TextList cors_origins, allowed_hosts;
    TextList webhook_hosts;
    const char *public_url; /* with no slash at its end; optional until public_url_complete() */

    int64_t max_body_bytes; /* of an upload, before and after decompression */
    int64_t max_json_bytes; /* of any other body */
    int64_t max_document_bytes;
    int64_t max_nesting;
    int64_t max_fields;
    int64_t max_sync_documents; /* in a call that answers without a job */
    int64_t max_k;
    int64_t max_timeline_buckets, max_timeline_cells;
    int64_t max_queued_jobs;
    int64_t max_job_memory_bytes; /* of all running jobs together */
    int64_t max_job_seconds;
    int64_t max_connections;
    int64_t idle_seconds;
    int64_t min_bytes_per_second;
    int64_t cache_bytes; /* of rendered replies */
    int64_t search_cache_bytes;
} Settings;

/* `arguments` are the flags, without the program's name, and end with NULL. */
Status settings_load(Arena *arena, char *const *arguments, Settings *settings);

void settings_print_help(void);

static inline bool settings_have_key(const Settings *settings) {
    return settings->api_key || settings->read_key;
}
