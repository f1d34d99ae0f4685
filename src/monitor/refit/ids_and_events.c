/* From the fates of a refit's tracks to ids, labels and events. */
#include "../spike_events.h"
#include "kindred/base/numbers.h"
#include "refit.h"

Status refit_name_tracks(Refit *refit, int32_t *clusters) {
    const Tracking *tracking = &refit->tracking;
    uint32_t *order;
    float *sizes;
    TRY(ALLOC(refit->job->arena, refit->track_ids, tracking->k));
    TRY(ALLOC(refit->job->arena, order, tracking->k));
    TRY(ALLOC(refit->job->arena, sizes, tracking->k));
    for (size_t row = 0; row < refit->build.training.features.rows; row++)
        if (tracking->assignments.labels[row] != CLUSTER_NONE)
            sizes[tracking->assignments.labels[row]]++;
    TRY(sort_descending(sizes, tracking->k, order));
    for (size_t i = 0; i < tracking->k; i++) {
        size_t track = order[i];
        if (!fate_keeps_id(tracking->fates[track])) {
            clusters[track] = refit->track_ids[track] = CLUSTER_NONE;
        } else if (track < refit->known) {
            refit->track_ids[track] = refit->known_ids[track];
            clusters[track] = tracking->fates[track].kind == FATE_DORMANT
                                  ? CLUSTER_NONE
                                  : cluster_heir(refit->clusters, refit->known_ids[track]);
        } else {
            clusters[track] = refit->track_ids[track] = (int32_t)(refit->cluster_count + refit->born++);
        }
    }
    return STATUS_OK;
}

static size_t count_in_window(const Refit *refit, const MonitorUpdate *update, int32_t id) {
    if ((size_t)id < refit->cluster_count)
        return monitor_cluster_size(refit->monitor, id);
    size_t count = 0;
    for (const MonitorEntry *entry = update->revised.items;
         entry < update->revised.items + update->revised.count; entry++)
        count += entry->cluster == id && span_holds(monitor_window(refit->monitor), entry->time);
    return count;
}

static void report(const Refit *refit, MonitorUpdate *update, EventType type, int32_t id, int32_t related) {
    const MonitorCluster *clusters = monitor_update_clusters(update);
    int64_t time = monitor_event_time(refit->monitor);
    MonitorEvent event = {type, id, cluster_heir(clusters, related), time,
                          count_in_window(refit, update, id)};
    if (type == EVENT_FADED)
        event.count = series_size(time_index_series(&refit->monitor->assignments.by_time, id));
    if (!clusters[id].muted && refit->progress.refits)
        BUFFER_PUSH(&update->events, MonitorEvent, event);
}

static int32_t id_of(const Refit *refit, int32_t track) {
    return track == CLUSTER_NONE ? CLUSTER_NONE : refit->track_ids[track];
}

static Fate fate_of(const Refit *refit, size_t track) {
    return refit->tracking.k ? refit->tracking.fates[track] : (Fate){FATE_FADED, CLUSTER_NONE, true};
}

static bool is_edited(const Monitor *monitor, int32_t id) {
    for (size_t i = 0; i < monitor->holds.count; i++)
        if (monitor->holds.items[i].cluster == id)
            return true;
    return cluster_is_named_or_muted(&monitor_clusters(monitor)[id]);
}

bool refit_ignores_an_edit(const Refit *refit) {
    for (size_t track = 0; track < refit->known; track++) {
        int32_t id = refit->known_ids[track];
        if (!refit->pinned[id] && (refit->anew || fate_of(refit, track).kind != FATE_LIVE) &&
            is_edited(refit->monitor, id))
            return true;
    }
    return false;
}

static void record_merges(const Refit *refit, MonitorUpdate *update) {
    MonitorCluster *clusters = monitor_update_clusters(update);
    for (size_t track = 0; track < refit->known; track++) {
        Fate fate = fate_of(refit, track);
        int32_t id = refit->known_ids[track];
        clusters[id].tracked = fate.kind == FATE_LIVE || refit->pinned[id];
        if (fate.kind != FATE_MERGED)
            continue;
        clusters[id].state = CLUSTER_MERGED;
        clusters[id].merged_into = id_of(refit, fate.related);
    }
    for (size_t track = 0; refit->tracking.k && track < refit->known; track++) {
        const Fate *fate = &refit->tracking.fates[track];
        if (fate->kind == FATE_MERGED && fate->notable)
            report(refit, update, EVENT_MERGED, refit->known_ids[track], id_of(refit, fate->related));
    }
}

static void record_births(const Refit *refit, MonitorUpdate *update) {
    for (size_t track = refit->known; track < refit->tracking.k; track++) {
        const Fate *fate = &refit->tracking.fates[track];
        int32_t id = refit->track_ids[track], parent = id_of(refit, fate->related);
        if (fate->kind != FATE_LIVE || !fate->notable || !refit->progress.refits)
            continue;
        report(refit, update, parent == CLUSTER_NONE ? EVENT_EMERGED : EVENT_SPLIT, id, parent);
        monitor_update_clusters(update)[id].excited_until =
            monitor_spike_cooldown_end(refit->monitor, refit->window.to);
    }
}

static bool is_notable_end(const Refit *refit, int32_t id) {
    for (size_t track = 0; track < refit->known; track++)
        if (refit->known_ids[track] == id)
            return fate_of(refit, track).notable;
    return true;
}

static void record_fading_and_returns(const Refit *refit, MonitorUpdate *update) {
    MonitorCluster *clusters = monitor_update_clusters(update);
    for (int32_t id = 0; id < (int32_t)refit->cluster_count; id++) {
        bool fitted = false;
        for (size_t i = 0; i < refit->build.clustering.fit.k; i++)
            fitted |= refit->cluster_ids[i] == id;
        if (!fitted && clusters[id].state == CLUSTER_LIVE && !clusters[id].is_given) {
            clusters[id].state = CLUSTER_FADED;
            if (is_notable_end(refit, id))
                report(refit, update, EVENT_FADED, id, CLUSTER_NONE);
        } else if (fitted && clusters[id].state == CLUSTER_FADED) {
            clusters[id].state = CLUSTER_LIVE;
            report(refit, update, EVENT_EMERGED, id, CLUSTER_NONE);
            clusters[id].excited_until = monitor_spike_cooldown_end(refit->monitor, refit->window.to);
        }
    }
}

Status refit_update_clusters(const Refit *refit, MonitorUpdate *update) {
    MonitorCluster newborn = {CLUSTER_LIVE, -1, .tracked = true, .excited_until = INT64_MIN};
    for (size_t i = 0; i < refit->born; i++)
        BUFFER_PUSH(&update->clusters, MonitorCluster, newborn);
    TRY(buffer_status(&update->clusters));
    record_merges(refit, update);
    record_births(refit, update);
    record_fading_and_returns(refit, update);
    return refit->tracking.k ? refit_relabel(refit, monitor_update_clusters(update)) : STATUS_OK;
}
