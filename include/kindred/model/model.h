/* A stored model, open for reading in one snapshot. Its parts are loaded when they are first asked for. A
 * monitor opens as one too (monitors.h): its last refit, with the members and cluster ids that it has now.
 *
 *     SCOPED(model_close) Model model = {0};
 *     TRY(model_open(service, id, &model));
 */
#pragma once

#include "kindred/cluster/clustering.h"
#include "kindred/describe/description.h"
#include "kindred/model/results.h"
#include "kindred/store/documents.h"

enum { MODEL_PARTS = 7 };

typedef struct MonitorView MonitorView;
typedef struct LiveMembers LiveMembers;

typedef struct {
    Service *service;
    Transaction *read;
    Arena arena; /* freed on closing */
    Result result;
    Corpus corpus; /* as it is now */
    size_t k;      /* as fitted */
    struct CachedPart *parts[MODEL_PARTS];
    Buffer derived;       /* struct CachedPart *: the others that it holds */
    LiveMembers *live;    /* of the documents that it was fitted on */
    MonitorView *monitor; /* or NULL */
    bool lends_predictor; /* to a new model, so that must be redacted too */
} Model;

Status model_open(Service *service, Str id, Model *model);
void model_close(Model *model);

/* In the caller's snapshot, which the second leaves open. */
Status model_open_within(Service *service, Transaction *read, Str id, Model *model);
void model_close_within(Model *model);

/* A refit of 0 gives a blank model, whose parts are all zero. It does not set `k`. */
Status model_open_refit(Service *service, int64_t corpus_id, int64_t refit, Model *model);

/* Ids are below this. */
size_t model_cluster_count(const Model *model);

/* From the fit's numbering to ids, and back. An id that the fit does not have gives `k`. */
int32_t model_cluster_id(const Model *model, int32_t fitted);
size_t model_fitted_cluster(const Model *model, size_t id);

/* Whether a cluster is listed even when it has none of the documents asked about. */
bool model_cluster_is_live(const Model *model, size_t id);

/* A monitor before its first fit has no members, and its corpus may not have its fields yet. */
bool model_is_waiting(const Model *model);

Status model_read_filter(Model *model, const cJSON *json, Filter *filter);

/* Every document that the model was fitted on, in order of arrival. */
typedef struct {
    size_t count;
    Str *ids;
    Assignments assignments; /* with `reasons` for all */
    size_t k;
    int64_t *sequences; /* a monitor's members have these in place of ids */
} Members;

/* What treats new documents as the fit did. */
typedef struct {
    const Algorithm *algorithm;
    void *params;
    FeatureOptions options;
    Vectorizer *vectorizer;
    Bundle vectorizer_state, state;
    size_t k, fitted_k;
    const int32_t *folds; /* [fitted_k]: where each cluster went when they were folded into k; or NULL */
} Predictor;

/* These last until the model is closed. */
Status model_members(Model *model, const Members **members);
Status model_predictor(Model *model, const Predictor **predictor);
Status model_labels(Model *model, Str **labels);

/* The members that are still in the corpus and pass `filter` (which may be NULL), as they are now.
 * (*members)[dataset->count] says which each one is. One without a timestamp is given its arrival time. */
Status model_join(Model *model, const Run *run, const Filter *filter, const DatasetParts *parts, Arena *arena,
                  Dataset *dataset, uint32_t **members);

/* Some members as they are now; one that was deleted has an absent id. */
Status model_fetch(Model *model, const Members *all, const uint32_t *members, size_t count, Arena *arena,
                   StoredDocument **found);

/* The remaining members through the model's vectorizer. The dataset also has their texts, if any, and last
 * among its columns `extra`, unless that is NULL. Row r is (*members)[features->row_documents[r]]. */
Status model_features(Model *model, const Run *run, const ColumnRequest *extra, Arena *arena,
                      Dataset *dataset, Features *features, uint32_t **members);

/* For each document of the dataset, which has the parts that the vectorizer wants. */
Status predictor_assign(const Run *run, Arena *arena, const Predictor *predictor, const Dataset *dataset,
                        Members *assigned);
