/* Making models, and all that can be read from one. */
#pragma once

#include "kindred/ingest/ingest.h"
#include "kindred/model/model.h"

/* Each refuses what cannot work, or queues a job. */
Status service_submit_model(Service *service, Str corpus, const cJSON *body, int64_t *job);
Status service_submit_cut(Service *service, Str model, const cJSON *body, int64_t *job);

Status service_list_algorithms(Listing *listing);
Status service_get_algorithm(Str name, cJSON **reply);

/* Changes whenever a read of the model might. 0 when that cannot be told without the database. */
uint64_t service_model_version(Service *service, Str id);

/* A cluster's id, as in a path. "unassigned", where allowed, is model_cluster_count(). */
Status model_find_cluster(const Model *model, Str id, bool or_unassigned, size_t *cluster);

Status model_list_clusters(Model *model, const cJSON *filter, Listing *listing);
Status model_get_cluster(Model *model, size_t cluster, const cJSON *filter, cJSON **reply);

/* `body` is {"label": text}, or null for the model's own again. The model moves on to a new snapshot. */
Status model_set_label(Model *model, size_t cluster, const cJSON *body);

Status model_list_terms(Model *model, size_t cluster, TermRank rank, Listing *listing);

typedef enum { SORT_TYPICAL, SORT_TIME, SORT_ARRIVAL } DocumentOrder;

Status model_list_documents(Model *model, size_t cluster, DocumentOrder order, const cJSON *filter,
                            Listing *listing);
Status model_list_assignments(Model *model, const cJSON *filter, Listing *listing);
Status model_list_silhouettes(Model *model, Listing *listing);
Status model_list_selection(Model *model, Listing *listing);

/* At most one of `label_field` and `against`, the id of another model. */
Status model_get_metrics(Model *model, const char *label_field, const char *against, cJSON **reply);

Status model_list_breakdown(Model *model, const char *field, bool as_category, const cJSON *filter,
                            Listing *listing);

typedef struct {
    int interval; /* an Interval, or OPTION_UNSET */
    const char *tz;
    int wide, with_muted;
} TimelineRequest;

/* A monitor must be fresh from monitor_open_model(). */
Status model_list_timeline(Model *model, const TimelineRequest *request, const cJSON *filter,
                           Listing *listing);

typedef enum { OVER_DOCUMENTS, OVER_CLUSTERS } TreeChoice;

extern const char *const tree_choice_names[];

/* `over` is a TreeChoice and `top` the most leaves to keep; either may be OPTION_UNSET. */
Status model_get_dendrogram(Model *model, int over, int64_t top, cJSON **reply);
Status model_write_newick(Model *model, int over, int64_t top, Buffer *text);

typedef struct {
    const char *x, *y; /* two fields, or NULL for the map */
    int64_t sample;
    int with_documents;
} ProjectionRequest;

Status model_list_projection(Model *model, const ProjectionRequest *request, Listing *listing);

/* These two read documents as an upload does, and store nothing. */
Status model_predict(Model *model, const IngestBody *body, const IngestOptions *options, Listing *listing);
Status service_cluster(Service *service, const IngestBody *body, const IngestOptions *options, Spool *output);
