/* Which documents a refit learns from. A large window is thinned, but least where there is most to lose:
 * among fresh documents that fit nowhere, and in small clusters. */
#include "kindred/base/random.h"
#include "refit.h"
#include "refit_inputs.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_A_TRACK = 200, ANCHORED_SIZE = 100, ANCHOR_SEARCH = 200000 };

/* Of REFIT_SAMPLE, when there are settled documents to take the rest. */
static const double MISFIT_SHARE = 0.125, FRESH_SHARE = 0.25;

static Status find_pinned(Refit *refit, Transaction *read) {
    const MonitorCluster *clusters = refit->clusters;
    TRY(ALLOC(refit->job->arena, refit->pinned, refit->cluster_count));
    TRY(refit_recall_edits(refit, read));
    for (int32_t id = 0; id < (int32_t)refit->cluster_count; id++)
        if (cluster_is_named_or_muted(&clusters[id]) ||
            (clusters[id].tracked && clusters[id].state == CLUSTER_MERGED))
            refit->pinned[cluster_heir(clusters, id)] = true;
    for (int32_t id = 0; id < (int32_t)refit->cluster_count; id++)
        refit->pinned[id] = refit->pinned[cluster_heir(clusters, id)];
    return STATUS_OK;
}

/* A window that has widened or moved back may hold a faded cluster's documents again, and a pinned one is
 * always tracked. Returns whether any cluster is live or back. */
static bool recall_faded(Refit *refit) {
    const TimeIndex *by_time = &refit->monitor->assignments.by_time;
    bool any_present = false;
    for (int32_t id = 0; id < (int32_t)refit->cluster_count; id++) {
        MonitorCluster *cluster = &refit->clusters[id];
        bool is_back = cluster->state == CLUSTER_FADED &&
                       series_count(time_index_series(by_time, id), refit->window) >= TRACKING_LEAST_LIVE;
        if (cluster->state != CLUSTER_MERGED)
            cluster->tracked = cluster->state == CLUSTER_LIVE || is_back || refit->pinned[id];
        bool is_empty_given = cluster->is_given && !monitor_cluster_size(refit->monitor, id);
        any_present |= (cluster->state == CLUSTER_LIVE && !is_empty_given) || is_back;
    }
    return any_present;
}

/* A steered document is classified afresh, so that no trace of a move is left once it is undone. */
static int32_t track_of(const Refit *refit, const MonitorEntry *entry) {
    return entry->cluster < 0 || entry->steered ? CLUSTER_NONE : refit->numbers[entry->cluster];
}

/* Such a document is in the sample, wherever it lies in time. */
static bool teaches(const Refit *refit, const MonitorEntry *entry) {
    const Hold *hold = entry->steered ? holds_find(&refit->holds, entry->sequence) : NULL;
    return hold && (hold->is_example || hold->teaches);
}

static bool is_pinned(const Refit *refit, size_t track) {
    return refit->pinned[refit->known_ids[track]];
}

static Status number_tracks(Refit *refit, int32_t **numbers) {
    Arena *arena = refit->job->arena;
    const MonitorCluster *clusters = refit->clusters;
    TRY(ALLOC(arena, *numbers, refit->cluster_count));
    TRY(ALLOC(arena, refit->known_ids, refit->cluster_count));
    for (int given = 1; given >= 0; given--)
        for (size_t id = 0; id < refit->cluster_count; id++)
            if (clusters[id].tracked && clusters[id].is_given == given) {
                (*numbers)[id] = (int32_t)refit->known;
                refit->known_ids[refit->known++] = (int32_t)id;
            }
    for (size_t id = 0; id < refit->cluster_count; id++) {
        size_t heir = id;
        while (!clusters[heir].tracked && clusters[heir].state == CLUSTER_MERGED)
            heir = (size_t)clusters[heir].merged_into;
        (*numbers)[id] = clusters[heir].tracked ? (*numbers)[heir] : CLUSTER_NONE;
    }
    return STATUS_OK;
}

/* Each track's settled documents, then the settled with none, the fresh that fit, and the other fresh. */
static size_t stratum_of(const Refit *refit, const MonitorEntry *entry) {
    if (entry->sequence > refit->progress.refit_sequence)
        return refit->known + 1 + (entry->cluster < 0);
    return entry->cluster < 0 ? refit->known : (size_t)entry->cluster;
}

static void set_rates(const Refit *refit, const size_t *sizes, size_t total, double *rates) {
    double base = (refit->anew ? 1 : 1 - MISFIT_SHARE - FRESH_SHARE) * REFIT_SAMPLE / (double)total;
    for (size_t stratum = 0; stratum < refit->known + 3; stratum++) {
        double least = stratum <= refit->known       ? LEAST_A_TRACK
                       : stratum == refit->known + 1 ? FRESH_SHARE * REFIT_SAMPLE
                                                     : MISFIT_SHARE * REFIT_SAMPLE;
        rates[stratum] = total <= REFIT_SAMPLE ? 1 : fmax(base, least / (double)(sizes[stratum] + 1));
    }
}

/* A track with few settled documents left in the window keeps its last ones from before, so that a theme
 * which goes on after a pause is known again. A pinned one does however old they are, and whatever the
 * method. They are appended newest first. */
static void find_anchors(const Refit *refit, size_t *sizes, Buffer *anchors) {
    EntryList entries = entries_in(&refit->monitor->assignments.entries);
    size_t end = entries_seek(entries, refit->progress.refit_sequence + 1), wanting = 0;
    size_t searches = refit->anew ? 0 : ANCHOR_SEARCH;
    for (size_t track = 0; track < refit->known; track++)
        wanting += is_pinned(refit, track) && sizes[track] < ANCHORED_SIZE;
    for (size_t i = end; i-- > 0 && (searches || wanting);) {
        MonitorEntry entry = entries.items[i];
        if (entry.time >= refit->window.from)
            continue;
        bool for_any = searches > 0;
        searches -= for_any;
        int32_t track = entry.cluster = track_of(refit, &entry);
        if (track < 0 || sizes[track] >= ANCHORED_SIZE || !(for_any || is_pinned(refit, (size_t)track)))
            continue;
        BUFFER_PUSH(anchors, MonitorEntry, entry);
        wanting -= ++sizes[track] == ANCHORED_SIZE && is_pinned(refit, (size_t)track);
    }
}

static int compare_newest_first(const void *a, const void *b) {
    return compare_int64(&((const MonitorEntry *)b)->sequence, &((const MonitorEntry *)a)->sequence);
}

/* Those that teach from outside the window, which leaves all the anchors newest first. */
static Status add_teachers(const Refit *refit, Buffer *anchors) {
    for (size_t i = 0; i < refit->holds.count; i++) {
        const MonitorEntry *found =
            assignment_index_find(&refit->monitor->assignments, refit->holds.items[i].sequence);
        if (!found || span_holds(refit->window, found->time) || !teaches(refit, found))
            continue;
        MonitorEntry entry = *found;
        entry.cluster = CLUSTER_NONE;
        BUFFER_PUSH(anchors, MonitorEntry, entry);
    }
    TRY(buffer_status(anchors));
    if (anchors->length)
        qsort(anchors->data, BUFFER_COUNT(anchors, MonitorEntry), sizeof(MonitorEntry), compare_newest_first);
    return STATUS_OK;
}

/* A track that has lost most of its documents, as when they are uploaded again, would lose its id with them.
 * So the fresh ones that it was given stand in. `sizes` include the anchors. */
static Status find_depleted(const Refit *refit, const cJSON *last, const size_t *sizes, bool **depleted) {
    const cJSON *last_sizes = json_get(last, "track_sizes"), *size = last_sizes ? last_sizes->child : NULL;
    TRY(ALLOC(refit->job->arena, *depleted, refit->known));
    for (size_t id = 0; size && id < refit->cluster_count; size = size->next, id++)
        if (refit->clusters[id].tracked)
            (*depleted)[refit->numbers[id]] =
                2 * (double)sizes[refit->numbers[id]] < fmin(size->valuedouble, ANCHORED_SIZE);
    return STATUS_OK;
}

static Status divide(Refit *refit, EntryList entries, const double *rates, const bool *depleted,
                     EntryList anchors) {
    Arena *arena = refit->job->arena;
    EntryList *sample = &refit->sample, *rest = &refit->rest;
    TRY(ALLOC(arena, sample->items, entries.count + anchors.count));
    TRY(ALLOC(arena, rest->items, entries.count));
    for (size_t i = 0; i < entries.count; i++) {
        MonitorEntry entry = entries.items[i];
        while (anchors.count && anchors.items[anchors.count - 1].sequence < entry.sequence)
            sample->items[sample->count++] = anchors.items[--anchors.count];
        if (anchors.count && anchors.items[anchors.count - 1].sequence == entry.sequence)
            continue;
        /* By sequence number, so that one refit's sample is mostly the last one's. */
        bool drawn = span_holds(refit->window, entry.time) &&
                     (teaches(refit, &entry) ||
                      random_uniform(&(Random){(uint64_t)entry.sequence}) < rates[stratum_of(refit, &entry)]);
        bool stands_in = entry.cluster >= 0 && depleted[entry.cluster];
        if ((entry.sequence > refit->progress.refit_sequence && !stands_in) || (refit->anew && !drawn))
            entry.cluster = CLUSTER_NONE;
        EntryList *list = drawn ? sample : rest;
        list->items[list->count++] = entry;
    }
    while (anchors.count)
        sample->items[sample->count++] = anchors.items[--anchors.count];
    return STATUS_OK;
}

Status refit_draw_sample(Refit *refit, Transaction *read, const cJSON *last) {
    Monitor *monitor = refit->monitor;
    Arena *arena = refit->job->arena;
    SCOPED(buffer_free) Buffer selected = {0};
    SCOPED(buffer_free) Buffer anchors = {0};
    size_t *sizes, total = 0;
    double *rates;
    bool *depleted;
    refit->progress = monitor->record.progress;
    refit->invalidations = monitor->invalidations;
    refit->window = monitor_window(monitor);
    refit->cluster_count = monitor_cluster_count(monitor);
    TRY(COPY(arena, refit->clusters, monitor_clusters(monitor), refit->cluster_count));
    TRY(COPY(arena, refit->model, monitor->spec.model, strlen(monitor->spec.model) + 1));
    TRY(find_pinned(refit, read));
    bool any_present = recall_faded(refit);
    TRY(number_tracks(refit, &refit->numbers));

    /* The first fit also assigns the documents that are older than its window. */
    TRY(assignment_index_select(&monitor->assignments, refit->progress.refits ? refit->window : ALL_TIME,
                                &selected));
    TRY(ALLOC(arena, sizes, refit->known + 3));
    TRY(ALLOC(arena, rates, refit->known + 3));
    EntryList entries = entries_in(&selected);
    for (MonitorEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        entry->cluster = track_of(refit, entry);
        sizes[stratum_of(refit, entry)] += span_holds(refit->window, entry->time);
        total += span_holds(refit->window, entry->time);
    }
    refit->anew = !any_present || !refit_inputs_has_model(last, refit->model);
    refit->usual_k = fmax(cJSON_GetNumberValue(json_get(last, "usual_k")), 0);
    refit->last_revision = refit_inputs_revision(last);
    set_rates(refit, sizes, total, rates);
    if (total) {
        find_anchors(refit, sizes, &anchors);
        TRY(add_teachers(refit, &anchors));
    }
    TRY(find_depleted(refit, last, sizes, &depleted));
    return divide(refit, entries, rates, depleted, entries_in(&anchors));
}

Status refit_record_sizes(const Refit *refit, const MonitorUpdate *update, cJSON *summary) {
    size_t count = refit->cluster_count + refit->born, *sizes;
    TRY(ALLOC(refit->job->arena, sizes, count));
    for (size_t i = 0; i < update->revised.count; i++) {
        const MonitorEntry *entry = &update->revised.items[i];
        if (entry->cluster >= 0 && !entry->steered && entry->sequence <= refit->progress.sequence)
            sizes[entry->cluster] += span_holds(refit->window, entry->time);
    }
    cJSON *list = json_add_array(summary, "track_sizes");
    for (size_t id = 0; id < count; id++)
        json_add_integer(list, NULL, (int64_t)sizes[id]);
    json_add_number(summary, "usual_k", refit->tracking.usual_k);
    return STATUS_OK;
}
