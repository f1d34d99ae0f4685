/* Monitors: their settings, their clusters, each document's cluster, and their events. */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/store/database.h"
#include "kindred/store/documents.h"

/* How far a monitor has come. */
typedef struct {
    int64_t sequence;       /* the corpus's, when it last looked */
    int64_t refit;          /* the result that holds its clusters, or 0 */
    int64_t refit_sequence; /* the corpus's, when that refit began */
    int64_t refits, refitted_at;
    bool rescan;      /* its entries were stored without `undated` */
    int64_t revision; /* rises with each edit, and each change to its given themes */
    /* How far the search for negative turns had come when an edit last took effect, or 0. */
    int64_t edited_until;
} MonitorProgress;

typedef struct {
    int64_t id; /* never reused */
    const char *name;
    int64_t corpus_id;
    const char *corpus;
    const char *spec; /* JSON */
    int64_t created_at;
    MonitorProgress progress;
} MonitorRecord;

/* Sets `id` and `created_at`. */
Status monitor_records_add(Transaction *write, MonitorRecord *record);

/* Oldest first. */
Status monitor_records_list(Transaction *read, Arena *arena, MonitorRecord **records, size_t *count);
Status monitor_records_get_progress(Transaction *read, int64_t id, MonitorProgress *progress);
Status monitor_records_set_spec(Transaction *write, int64_t id, const char *spec);

/* A refit that this replaces stays until the next call of monitor_records_prune(). */
Status monitor_records_advance(Transaction *write, int64_t id, const MonitorProgress *progress);

/* Deletes that refit, and of the ended refit jobs whose spec is `job_spec` all but the newest `keep`. */
Status monitor_records_prune(Transaction *write, int64_t id, const char *job_spec, size_t keep);
Status monitor_records_delete(Transaction *write, int64_t id);

enum { LABEL_BYTES = 200 };

/* Empty when there is none. */
typedef struct {
    size_t length;
    char bytes[LABEL_BYTES];
} Label;

static inline Str label_str(const Label *label) {
    return (Str){label->bytes, label->length};
}

/* A longer text is cut between characters. */
Label label_from(Str text);

/* The numbers are stored. */
typedef enum { CLUSTER_LIVE, CLUSTER_FADED, CLUSTER_MERGED } ClusterState;

typedef struct {
    ClusterState state;
    int32_t merged_into; /* or -1 */
    bool muted;
    bool tracked; /* it has a centre; one that a user merged keeps its own, so that the merge lasts */
    int64_t excited_until; /* on the monitor's clock: a spike before then is part of the last one */
    Label own_label, given_label;
    bool is_given; /* it has a ThemeRecord, which alone is stored */
} MonitorCluster;

Status monitor_clusters_put(Transaction *write, int64_t monitor, size_t id, const MonitorCluster *cluster);

/* Appends each MonitorCluster, in order of id. */
Status monitor_clusters_load(Transaction *read, int64_t monitor, Buffer *clusters);

typedef struct {
    int64_t sequence;
    int64_t time;
    int32_t cluster; /* the id that it was given, which may since have been merged; or minus a Reason */
    float score;
    bool undated; /* `time` is when it arrived */
    bool steered; /* a user put it there, or it followed one that was; so it says nothing of the theme */
} MonitorEntry;

enum { MONITOR_PAGE_SPAN = 1024 }; /* of sequence numbers */

/* No entries deletes the page. */
Status monitor_pages_put(Transaction *write, int64_t monitor, int64_t page, const MonitorEntry *entries,
                         size_t count);

/* Appends each MonitorEntry, in order of sequence. Fails as STATUS_DAMAGED on a wrong checksum. */
Status monitor_pages_load(Transaction *read, int64_t monitor, Buffer *entries);
Status monitor_pages_clear(Transaction *write, int64_t monitor);

/* The numbers are stored. */
typedef enum {
    EVENT_EMERGED,
    EVENT_SPIKE,
    EVENT_MERGED,
    EVENT_SPLIT,
    EVENT_FADED,
    EVENT_WATCH,
    EVENT_NEGATIVE
} EventType;

typedef struct {
    EventType type;
    int32_t cluster, related; /* -1 for none */
    int64_t time;             /* when it happened */
    size_t count;
    double expected; /* of a spike, or of a cluster that turns negative */
    int64_t period;  /* of those and of a watch, and otherwise 0; it ends at `time`, which it includes */
    int64_t id;
    int64_t detected_at;    /* the monitor's clock when it was written; TIME_NONE before format 8 */
    Label watch;            /* its name */
    SequenceList documents; /* behind it, the most telling first; a visit leaves them out */
} MonitorEvent;

/* Gives it the next id. */
Status monitor_events_add(Transaction *write, int64_t monitor, const MonitorEvent *event);

typedef struct {
    int64_t first, last; /* ids, inclusive */
    bool newest_first;
} EventSelection;

/* Goes on for as long as `visit` returns true. */
Status monitor_events_visit(Transaction *read, int64_t monitor, const EventSelection *selection,
                            bool (*visit)(void *context, const MonitorEvent *event), void *context);

/* None for an event from before format 8. */
Status monitor_events_get_documents(Transaction *read, int64_t monitor, int64_t event, Arena *arena,
                                    SequenceList *documents);

/* A later period of a spike, which is no event. Those before `oldest` are forgotten. */
Status monitor_spike_periods_add(Transaction *write, int64_t monitor, const MonitorEvent *period,
                                 int64_t oldest);

/* Those periods, the spikes and the new clusters, from `from` on. Each has only its cluster, time, period and
 * documents. */
Status monitor_surges_list(Transaction *read, int64_t monitor, int64_t from, Arena *arena,
                           MonitorEvent **surges, size_t *count);
