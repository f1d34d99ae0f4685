/* A model's bundle, part by part: how each is packed and unpacked. docs/storage.md lists the arrays. */
#pragma once

#include "../../../src/model/cache.h"
#include "kindred/base/sort.h"
#include "kindred/cluster/tracking.h"
#include "kindred/model/model.h"
#include "kindred/model/training_set.h"

typedef enum {
    PART_SUMMARY,     /* SummaryPart */
    PART_MEMBERS,     /* MembersPart */
    PART_INDEX,       /* an Interner that numbers the members' ids */
    PART_DESCRIPTION, /* Description */
    PART_PREDICTOR,   /* Predictor */
    PART_TREES,       /* TreesPart */
    PART_TRACKS,      /* TracksPart; only a monitor's refit has it */
} ModelPart;

extern const PartKind model_part_kinds[MODEL_PARTS];
extern const PartKind vectorization_index_kind; /* as PART_INDEX */

/* It lasts until the model is closed. NULL, with the error set, on failure. */
const void *model_part(Model *model, ModelPart part);

#define MODEL_PART(model, part, pointer)                                                                     \
    (((pointer) = model_part((model), (part))) ? STATUS_OK : error_status())

/* Each Str but the labels is a JSON object. */
typedef struct {
    size_t k, trial_count;
    Str *labels, *clusters; /* [k] */
    Str *metrics;           /* [1] */
    Str *selection;         /* [trial_count] */
} SummaryPart;

typedef struct {
    Members members;
    int64_t churn;
    Silhouettes silhouettes; /* whose `rows` are members */
} MembersPart;

typedef struct {
    Tree documents; /* `row_leaves` by member; no leaves for a flat model */
    Tree clusters;
} TreesPart;

typedef struct {
    Tracks tracks;
    const int32_t *track_ids;   /* [tracks.k]: the id that each gives its documents */
    const int32_t *cluster_ids; /* [cluster_count]: that of each of the fit's clusters */
    size_t cluster_count;
} TracksPart;

/* Beside the tracks' own arrays, as tracks.ids and tracks.cluster_ids (i32). */
Status tracks_part_save(const TracksPart *part, Bundle *bundle);

/* From rows to documents, giving each that has no row its reason. */
Status members_from_rows(Arena *arena, const Features *features, const Assignments *by_row, size_t k,
                         Members *members);

Status members_save(const TrainingSet *training, const Clustering *clustering, Bundle *bundle);
Status trees_save(const Run *run, const Features *features, const Clustering *clustering, Bundle *bundle);

/* `folds` [fitted_k] may be NULL. */
Status predictor_save(const Bundle *vectorizer, const Bundle *state, const int32_t *folds, size_t fitted_k,
                      Bundle *bundle);

/* Puts each label through folds[from], adding up the weights of those that share one of `to` clusters. */
Status assignments_fold(Arena *arena, const int32_t *folds, size_t from, size_t to, size_t rows,
                        Assignments *assignments);
