/* A model's job within one call, with nothing stored: POST /v1/cluster and `kindred cluster`. */
#pragma once

#include "kindred/ingest/ingest.h"
#include "kindred/service/service.h"

/* A key within `params`, `features` or `filter`, such as "features.language", and its value as text. */
typedef struct InnerKey {
    const char *path, *text;
    struct InnerKey *next;
} InnerKey;

enum { CLUSTER_AS_JSON, CLUSTER_AS_CSV, CLUSTER_AS_SUMMARY };
enum { MODEL_KEY_COUNT = 8 };

/* Filled from `cluster_options`, and by cluster_options_add_inner(). Starts as {0}. */
typedef struct {
    IngestOptions ingest; /* first, so that its options' offsets hold */
    int format;
    const char *keys[MODEL_KEY_COUNT]; /* a model's, as text */
    InnerKey *inner_keys;
    bool keys_may_be_in_body; /* beside its `documents` */
} ClusterOptions;

/* A model's keys, then `format`, then an upload's options. */
extern Option cluster_options[];

Status cluster_options_add_inner(Arena *arena, const char *path, const char *text, void *options);

/* Adds the model's keys among the options to those of the body, as a request for a model has them. */
Status cluster_options_add_keys(const Run *run, const ClusterOptions *options, cJSON *body);

/* Writes the reply, or the body's own rows with their clusters, or nothing, as `format` says. `summary` gets
 * all of the reply but its assignments, and is the caller's to free even after a failure. The service needs
 * no database and no queue. */
Status service_cluster(Service *service, const IngestBody *body, const ClusterOptions *options, Spool *output,
                       cJSON **summary);
