/* A clustering, open for reading. Every read is written once, in reads.h, against the table of functions
 * here, which a model and a monitor each fill in.
 *
 * A view has a *fit*, whose clusters are numbered from 0, and *members*, whose clusters go by id. For a model
 * these are the same documents and the same numbers. For a monitor the fit is its last refit, and the members
 * are the documents in its window now.
 *
 * A view opens *held*: a monitor cannot change meanwhile. So a read first takes what it needs of the present,
 * with view_take_members() or view_release(), and does its slow work afterwards. */
#pragma once

#include "kindred/base/sort.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/document/zone.h"
#include "kindred/view/fit.h"
#include "kindred/view/time_index.h"

typedef struct View View;

/* Where members are in the corpus now, so that they can be read without looking up their ids. */
typedef struct {
    SequenceList sequences; /* of those that remain */
    uint32_t *members;      /* [sequences.count]: which each of those is */
    int64_t *times;         /* by member: its timestamp or else its arrival, or TIME_NONE once it is gone */
} MemberLocations;

/* The members that remain and pass a filter. */
typedef struct {
    const MemberLocations *locations;
    const uint32_t *members;
    size_t count;
} Passing;

typedef struct {
    int state;          /* which to list, for a view whose clusters have states */
    const char *period; /* of their trends; may be NULL */
    const size_t *only; /* the one cluster that will be shown; NULL if any may be */
} ClusterQuery;

/* How a list of clusters is counted. Starts as {0}. */
typedef struct {
    const uint32_t *order; /* [cluster_count] ids, UINT32_MAX for one left out; NULL for all by id */
    Passing passing;       /* without `locations` when there is no filter */
    Grouping groups;       /* of those members, by cluster */
    void *own;
} ClusterCounts;

/* Whatever these give lasts until the view is closed. */
typedef struct {
    /* Of the fit. The first gives NULL, with the error set, on failure. */
    const void *(*fit_part)(View *view, FitPart part);
    Status (*fit_locations)(View *view, const MemberLocations **locations); /* NULL if none has gone */
    Status (*vectorizer)(View *view, const Vectorizer **vectorizer);        /* NULL without a fit */
    Status (*assign)(View *view, const Run *run, const Dataset *dataset, Members *assigned);

    /* By id. */
    Status (*labels)(View *view, Str **labels);

    /* The times that a filter covers; an open end is INT64_MIN or INT64_MAX. */
    TimeSpan (*span)(const View *view, const Filter *filter);

    /* These need it to be held. The first sets `members`, to at least those in the span, and releases it. The
     * second counts those in the span that pass the filter, its times aside, and perhaps others outside. */
    Status (*take_members)(View *view, TimeSpan span);
    Status (*count_by_time)(View *view, const Filter *filter, TimeSpan span, const TimeIndex **by_time);
    Status (*count_clusters)(View *view, const ClusterQuery *query, const Filter *filter,
                             ClusterCounts *counts, cJSON *extras);
    void (*release)(View *view);

    /* Adds a cluster's own keys. They come after its label, and override those that the fit stored. */
    void (*add_counts)(const View *view, const ClusterCounts *counts, size_t id, cJSON *cluster);

    /* Of the members that were taken. The second says under what to cache what is worked out from them. */
    Status (*locations)(View *view, const MemberLocations **locations);
    Status (*cache_key)(View *view, bool reads_corpus, CacheRequest *wanted);

    void (*close)(View *view);
} ViewFunctions;

typedef struct {
    size_t fitted; /* its number in the fit, or the fit's k if it has none */
    bool live;     /* it is listed even when it has none of the documents asked about */
    bool muted;
} ViewCluster;

/* Which sub-theme the members have been narrowed to; all zero for none. */
typedef struct {
    int64_t serial;
    size_t subtheme;
} Narrowing;

struct View {
    const ViewFunctions *functions;
    Snapshot *at;
    const int64_t *fit_id; /* never used again; 0 without a fit */
    const char *resource;  /* the fit's, as JSON */
    size_t k;              /* the fit's clusters */
    int32_t *ids;          /* [k] */
    size_t cluster_count;  /* ids are below this */
    ViewCluster *clusters;
    bool waiting;        /* for a first fit, so the corpus may not have its fields yet */
    bool follows_corpus; /* its members are not the fit's */
    const Members *members;
    Narrowing narrowing;
    HeldParts derived;
};

/* For SCOPED(view_close). */
void view_close(View **view);

#define VIEW_PART(view, part, pointer) OBTAIN(pointer, (view)->functions->fit_part((view), (part)))

static inline void view_release(View *view) {
    view->functions->release(view);
}

Status view_read_filter(View *view, const cJSON *json, Filter *filter);

/* The same, where a `from` or `to` without an offset is in `zone`. */
Status view_read_local_filter(View *view, const cJSON *json, const Zone *zone, Filter *filter);

/* Reads the filter, which may be NULL, and takes the members in its span. */
Status view_take_members(View *view, const cJSON *json, Filter *filter);

/* A cluster's id as in a path, below `count`. */
Status cluster_parse_id(Str text, size_t count, size_t *cluster);

/* The same, or `count` for "unassigned". */
Status cluster_parse_id_or_unassigned(Str text, size_t count, size_t *cluster);

/* Rises whenever a document is deleted, replaced or edited. */
static inline int64_t corpus_removal_count(const Corpus *corpus) {
    return corpus->sequence - (int64_t)corpus->documents;
}
