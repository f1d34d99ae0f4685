/* From a refit's sample to its tracks, and to a model of its clusters like any other. */
#include "kindred/base/numbers.h"
#include "kindred/features/subset.h"
#include "refit.h"

enum { USUAL_MOST_THEMES = 50 };

static Status read_sample(Refit *refit, Snapshot *at) {
    Arena *arena = refit->job->arena;
    TrainingSet *training = &refit->build.training;
    Run run = run_stage(&refit->job->run, NULL, 0, 0.25);
    SequenceList among;
    TRY(entries_list_sequences(arena, refit->sample, &among));
    TRY(error_within(training_set_read(&run, arena, at, &among, &refit->build.spec.features, NULL, training),
                     "model"));
    refit->sample.count = training->features.documents;
    for (size_t i = 0; i < refit->sample.count; i++)
        refit->sample.items[i] = refit->sample.items[training->places[i]];
    return STATUS_OK;
}

static Status describe_tracks(const Refit *refit, TrackingInput *input) {
    const StoredTracks *last = refit->last_tracks;
    KnownTheme *known;
    TRY(ALLOC(refit->job->arena, known, refit->known));
    for (size_t track = 0; track < refit->known; track++) {
        int32_t id = refit->known_ids[track], cluster = cluster_heir(refit->clusters, id);
        known[track] = (KnownTheme){refit->pinned[cluster], .cluster = cluster};
        for (size_t old = 0; !refit->anew && old < last->tracks.k; old++)
            known[track].of_copies |= last->track_ids[old] == id && tracks_is_of_copies(&last->tracks, old);
    }
    input->known = known;
    return STATUS_OK;
}

static size_t most_themes(const ClusteringSpec *spec, const Settings *settings) {
    if (spec->algorithm->most_k && !spec->k_count)
        return spec->algorithm->most_k(spec->params);
    size_t most = USUAL_MOST_THEMES;
    for (size_t i = 0; i < spec->k_count; i++)
        most = max_size(most, 2 * spec->ks[i]);
    return min_size(most, (size_t)settings->max_k);
}

size_t refit_fit_memory(const ClusteringSpec *spec, const Settings *settings, Shape shape) {
    size_t of_algorithm = clustering_memory(spec, &shape);
    shape.k = spec->k_count == 1 ? spec->ks[0] : most_themes(spec, settings);
    shape.given = spec->guides.given;
    return max_size(of_algorithm, tracking_memory(&shape));
}

/* No cluster is displaced only because the algorithm found more than the limit. */
static size_t most_clusters(const Refit *refit) {
    size_t live = 0;
    for (size_t id = 0; id < refit->cluster_count; id++)
        live += refit->clusters[id].state == CLUSTER_LIVE;
    return max_size(live, most_themes(&refit->build.spec.clustering, refit->monitor->service->settings) +
                              refit->themes.given.count);
}

static Status describe_rows(const Refit *refit, TrackingInput *input) {
    const Features *features = input->features;
    int32_t *labels;
    uint8_t *roles;
    int64_t *times;
    TRY(ALLOC(refit->job->arena, times, features->rows));
    TRY(ALLOC(refit->job->arena, labels, features->rows));
    TRY(ALLOC(refit->job->arena, roles, features->rows));
    for (size_t row = 0; row < features->rows; row++) {
        const MonitorEntry *entry = &refit->sample.items[features->row_documents[row]];
        labels[row] = entry->cluster;
        times[row] = entry->time;
        bool fresh = entry->sequence > refit->progress.refit_sequence && entry->cluster < 0;
        roles[row] = !span_holds(refit->window, entry->time) ? ROLE_ANCHOR
                     : fresh                                 ? ROLE_FRESH
                                                             : ROLE_SETTLED;
    }
    input->labels = labels;
    input->roles = roles;
    input->times = times;
    return STATUS_OK;
}

/* The algorithm does not see the anchors, which would take clusters from what is in the window. */
static Status propose(Refit *refit, TrackingInput *input) {
    Arena *arena = refit->job->arena;
    Build *build = &refit->build;
    Run run = run_stage(&refit->job->run, NULL, 0, 0.8);
    Features all = build->training.features;
    uint32_t *rows;
    int32_t *labels;
    size_t count = 0;
    TRY(ALLOC(arena, rows, all.rows));
    TRY(ALLOC(arena, labels, all.rows));
    for (uint32_t row = 0; row < all.rows; row++) {
        labels[row] = CLUSTER_NONE;
        if (input->roles[row] != ROLE_ANCHOR)
            rows[count++] = row;
    }
    if (!count)
        return FAIL(STATUS_NO_FEATURES, "no_features", "No document in the window has anything to go by.");
    if (count < all.rows)
        TRY(features_select_rows(arena, &all, rows, count, &build->training.features));
    TRY(error_within(build_fit(&run, build), "model"));
    build->training.features = all;
    for (size_t i = 0; i < count; i++)
        labels[rows[i]] = build->clustering.fit.assignments.labels[i];
    build->clustering.fit.assignments.labels = labels;
    input->proposed = &build->clustering.fit;
    return STATUS_OK;
}

static Status track(Refit *refit) {
    Build *build = &refit->build;
    const ClusteringSpec *spec = &build->spec.clustering;
    Run run = run_stage(&refit->job->run, "tracking", refit->anew ? 0.7 : 0.25, 0.75);
    run.seed = (uint64_t)build->spec.seed;
    TrackingInput input = {&build->training.features, .k = refit->known, .max_k = most_clusters(refit),
                           .usual_k = refit->usual_k};
    TRY(refit_steer(refit, &input.steering));
    TRY(describe_rows(refit, &input));
    TRY(describe_tracks(refit, &input));
    if (refit->anew)
        TRY(propose(refit, &input));
    /* Only `auto` is asked for its k again. Otherwise the monitor keeps to the number that was first found.
     */
    if (spec->k_count == 1)
        input.given_k = spec->ks[0];
    else if (spec->k_count || strcmp(spec->algorithm->name, "auto") != 0)
        input.given_k = refit->anew         ? input.proposed->k
                        : input.usual_k > 0 ? (size_t)input.usual_k
                                            : refit->known;
    return tracking_refit(&run, refit->job->arena, &input, &refit->tracking);
}

/* The tracks of one cluster become one cluster of the model. */
static Status make_clustering(Refit *refit, const int32_t *clusters) {
    Arena *arena = refit->job->arena;
    Build *build = &refit->build;
    const Features *features = &build->training.features;
    const Assignments *by_track = &refit->tracking.assignments;
    Run run = run_stage(&refit->job->run, "measuring", 0.75, 0.8);
    Fit fit = fit_blank(arena);
    int criterion = refit->anew ? build->clustering.criterion : OPTION_UNSET;
    fit.k = refit->cluster_count + refit->born;
    TRY(ALLOC(arena, fit.assignments.labels, features->rows));
    TRY(COPY(arena, fit.assignments.scores, by_track->scores, features->rows));
    for (size_t row = 0; row < features->rows; row++)
        fit.assignments.labels[row] =
            by_track->labels[row] < 0 ? CLUSTER_NONE : clusters[by_track->labels[row]];
    TRY(clustering_finish(&run, arena, features, &fit, true, build->spec.clustering.silhouette_sample,
                          &build->clustering));
    build->clustering.criterion = criterion;
    TRY(ALLOC(arena, refit->cluster_ids, build->clustering.fit.k));
    for (size_t row = 0; row < features->rows; row++)
        if (build->clustering.fit.assignments.labels[row] >= 0)
            refit->cluster_ids[build->clustering.fit.assignments.labels[row]] =
                clusters[by_track->labels[row]];
    return STATUS_OK;
}

/* Anchors drop out, and keep the cluster that they had. */
static Status revise_sample(Refit *refit) {
    Members members;
    bool *steered;
    size_t kept = 0;
    TRY(members_from_rows(refit->job->arena, &refit->build.training.features, &refit->tracking.assignments, 0,
                          &members));
    TRY(flags_by_document(refit->job->arena, &refit->build.training.features, refit->tracking.steered,
                          &steered));
    for (size_t i = 0; i < refit->sample.count; i++) {
        MonitorEntry entry = refit->sample.items[i];
        entry_take(&entry, &members.assignments, steered, i);
        entry.cluster = entry.cluster < 0 ? entry.cluster : refit->track_ids[entry.cluster];
        if (span_holds(refit->window, entry.time))
            refit->sample.items[kept++] = entry;
    }
    refit->sample.count = kept;
    return STATUS_OK;
}

static void unassign_sample(Refit *refit) {
    size_t kept = 0;
    for (size_t i = 0; i < refit->sample.count; i++)
        if (span_holds(refit->window, refit->sample.items[i].time)) {
            refit->sample.items[kept] = refit->sample.items[i];
            refit->sample.items[kept++].cluster = ENTRY_UNASSIGNED;
        }
    refit->sample.count = kept;
}

Status refit_fit(Refit *refit, const cJSON *model, Snapshot *at) {
    Arena *arena = refit->job->arena;
    Build *build = &refit->build;
    Run run = run_stage(&refit->job->run, NULL, 0, 0.85);
    int32_t *clusters;
    build->bundle.arena = arena;
    TRY(error_within(monitor_model_read_with(arena, model, &at->corpus, refit->themes.given, &build->spec),
                     "model"));
    Status status = read_sample(refit, at);
    /* With settings that have worked before, it is the window that has nothing left in it. To fail would keep
     * the last refit, and the words of documents that are gone. */
    if (status == STATUS_NO_FEATURES && !refit->anew) {
        unassign_sample(refit);
        return STATUS_OK;
    }
    TRY(status);
    double start = clock_seconds();
    TRY(track(refit));
    TRY(ALLOC(arena, clusters, refit->tracking.k));
    TRY(refit_name_tracks(refit, clusters));
    TRY(make_clustering(refit, clusters));
    build->fit_seconds = clock_seconds() - start;
    TRY(refit_offer_labels(refit));
    TRY(build_describe(&run, build));
    TRY(build_pack(&run, build));
    TRY(predictor_save(&build->training.vectorizer, &(Bundle){0}, NULL, 0, &build->bundle));
    StoredTracks part = {refit->tracking.tracks, refit->track_ids, refit->cluster_ids,
                         build->clustering.fit.k};
    TRY(stored_tracks_save(&part, &build->bundle));
    return revise_sample(refit);
}
