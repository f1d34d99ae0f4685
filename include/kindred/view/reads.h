/* All that can be asked of a model or a monitor. Each takes a view that has just been opened. A `cluster` is
 * an id as in a path, and a `filter` may be NULL. */
#pragma once

#include "kindred/ingest/ingest.h"
#include "kindred/render/listing.h"
#include "kindred/view/view.h"

Status view_list_clusters(View *view, const ClusterQuery *query, const cJSON *filter, Listing *listing);
Status view_get_cluster(View *view, Str cluster, const ClusterQuery *query, const cJSON *filter,
                        cJSON **reply);
Status view_list_terms(View *view, Str cluster, TermRank rank, Listing *listing);

typedef enum { SORT_TYPICAL, SORT_TIME, SORT_ARRIVAL } DocumentOrder;

/* `cluster` may be "unassigned". */
Status view_list_documents(View *view, Str cluster, DocumentOrder order, const cJSON *filter,
                           Listing *listing);
Status view_list_assignments(View *view, const TextList *include, const cJSON *filter, Listing *listing);

/* These two may take seconds. `cluster` and `subtheme` may be "unassigned". */
Status view_list_subthemes(View *view, Str cluster, const cJSON *filter, Listing *listing);
Status view_list_subtheme_documents(View *view, Str cluster, Str subtheme, DocumentOrder order,
                                    const cJSON *filter, Listing *listing);

Status view_list_silhouettes(View *view, Listing *listing);
Status view_list_selection(View *view, Listing *listing);

/* With at most one of `label_field` and `against`, which is another model. */
Status view_get_metrics(View *view, const char *label_field, View *against, cJSON **reply);

Status view_list_breakdown(View *view, const char *field, bool as_category, const cJSON *filter,
                           Listing *listing);

typedef struct {
    int interval; /* an Interval, or OPTION_UNSET */
    const char *tz;
    int wide, with_muted;
} TimelineRequest;

Status view_list_timeline(View *view, const TimelineRequest *request, const cJSON *filter, Listing *listing);

/* `over` is a TreeChoice and `top` the most leaves to keep; either may be OPTION_UNSET. */
Status view_get_dendrogram(View *view, int over, int64_t top, cJSON **reply);
Status view_write_newick(View *view, int over, int64_t top, Buffer *text);

typedef struct {
    const char *x, *y; /* two fields, or NULL for the map */
    int64_t sample;
    int with_documents;
} ProjectionRequest;

Status view_list_projection(View *view, const ProjectionRequest *request, Listing *listing);

/* Reads documents as an upload does, and stores nothing. */
Status view_predict(View *view, const IngestBody *body, const IngestOptions *options, Listing *listing);

/* Pieces of those replies. */

/* Adds `cluster`, `label`, `score`, `weights` and `reason`, as they apply. `labels` may be NULL. */
void assignment_add_to_row(Listing *listing, const Members *members, size_t member, const Str *labels);

/* Adds the keys that the fit stored of a cluster and `object` lacks, with an empty list of `examples`. The
 * stored examples are handed over. `fitted` may be the summary's k, for a cluster that the fit lacks. */
Status cluster_add_summary(cJSON *object, const FitSummary *summary, size_t fitted, cJSON **examples);

void cluster_add_terms(cJSON *cluster, const ClusterDescription *described);

/* A body's `label`, which is absent if it is missing or null. */
Status cluster_read_label(Arena *arena, const cJSON *body, Str *label);

/* The measures that every fit has, in `/metrics` and `/selection`. */
void json_add_figures(cJSON *object, const Figures *figures);
