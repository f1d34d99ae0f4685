/* The steps of a refit. A track is a theme with a centre; it goes by the id that its documents are given. A
 * cluster is one track, or several that a user has merged. */
#pragma once

#include "../assign.h"
#include "../monitor_update.h"
#include "../theme_list.h"
#include "kindred/model/build.h"

/* The most documents that shape the themes. The rest of the window is only assigned. */
enum { REFIT_SAMPLE = 14000 };

#define FAIL_EMPTY_WINDOW()                                                                                  \
    FAIL(STATUS_INVALID, "no_documents", "There are no documents in the window. Upload some first.")

extern const JobKind job_kind_refit;

/* job_kinds/refit.c: the monitor that a job's spec names by "monitor" and "id". */
Status monitor_of_job(const Job *job, cJSON **spec, Monitor **monitor);

/* job_kinds/refit.c: refits it once it is this job's turn, and notes the outcome. */
Status monitor_refit(Job *job, Monitor *monitor);

typedef struct {
    Job *job;
    Monitor *monitor;

    /* The monitor, when the refit began. */
    MonitorProgress progress;
    uint64_t invalidations;
    TimeSpan window;
    const char *model;
    MonitorCluster *clusters; /* a faded one that is back in the window counts as tracked */
    size_t cluster_count;
    bool *pinned; /* by id: a user has edited its cluster, or put documents in it */
    ThemeList themes;
    Holds holds;           /* only the items */
    int64_t last_revision; /* the monitor's, when the last refit began */
    bool anew;             /* run the algorithm afresh: there are no themes, or the model has changed */
    double usual_k;        /* as the last refit left it */
    const StoredTracks *last_tracks;

    /* In order of sequence. Until they are assigned, an entry's cluster is the number of its track,
     * which a fresh document has only if it stands in for the track's lost ones. */
    EntryList sample, rest;
    size_t known;       /* tracks */
    int32_t *known_ids; /* [known], those of the given themes first */
    int32_t *numbers;   /* by id: the track that has its documents, or CLUSTER_NONE */

    Build build;
    Tracking tracking;    /* with no tracks when there was nothing to learn from */
    int32_t *track_ids;   /* [tracking.k], with CLUSTER_NONE for one that does not live */
    int32_t *cluster_ids; /* [build.clustering.fit.k] */
    size_t born;
} Refit;

/* sample.c, with `work` held: fills in all down to `numbers`. `last` is the last refit's summary. */
Status refit_draw_sample(Refit *refit, Transaction *read, const cJSON *last);

/* steering.c, with `work` held: sets `themes` and `holds`, and pins the clusters of moves and splits. */
Status refit_recall_edits(Refit *refit, Transaction *read);

/* steering.c, once the sample is read. */
Status refit_steer(Refit *refit, Steering *steering);

/* sample.c: adds to this refit's summary what the next will ask of it. */
Status refit_record_sizes(const Refit *refit, const MonitorUpdate *update, cJSON *summary);

/* fit.c: from the sample's documents to the build, and the sample's new clusters. Ends the transaction. */
Status refit_fit(Refit *refit, const cJSON *model, Snapshot *at);

/* fit.c: its peak bytes, beside the features. The model's algorithm may run, and then `auto` does. */
size_t refit_fit_memory(const ClusteringSpec *spec, const Settings *settings, Shape shape);

/* ids_and_events.c: gives the new tracks ids, and sets clusters[tracking.k] to the cluster that each is in.
 */
Status refit_name_tracks(Refit *refit, int32_t *clusters);

/* ids_and_events.c, with `work` held: whether it would end a cluster that was edited meanwhile. */
bool refit_ignores_an_edit(const Refit *refit);

/* ids_and_events.c, with `work` held: what has become of each cluster, and the events that say so. */
Status refit_update_clusters(const Refit *refit, MonitorUpdate *update);

/* labels.c, once `cluster_ids` are set and before build_describe(): offers it the present labels. */
Status refit_offer_labels(Refit *refit);

/* labels.c: sets the automatic label of each of the fit's clusters. `clusters` go by id. */
Status refit_relabel(const Refit *refit, MonitorCluster *clusters);
