/* Assigns documents to finished themes, and stores those themes. */
#include "tracking_steps.h"

/* How much better another theme must be for a settled document to move: in nats, and as a share of the typical
 * cosine. */
static const float LOYAL_EVIDENCE = 10, LOYAL_COSINE = 0.3F;

Status track_rule_assign(const Run *run, Arena *arena, const TrackRule *rule, const ThemeData *data,
                         const int32_t *settled, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = theme_data_rows(data), k = rule->themes.k;
    int32_t *had = NULL;
    if (settled)
        TRY(COPY(&scratch, had, settled, rows));
    for (size_t row = 0; had && row < rows; row++)
        for (size_t i = 0; i < rule->originals.rows; i++)
            had[row] = had[row] == rule->original_tracks[i] ? CLUSTER_NONE : had[row];
    Loyalty loyalty = {had, TUNE("LE", LOYAL_EVIDENCE), TUNE("LC", LOYAL_COSINE)};
    TRY(themes_assign(run, arena, &rule->themes, data, had ? &loyalty : NULL, assignments));
    if (!rule->originals.rows)
        return STATUS_OK;
    TRY(duplicate_clusters_assign(run, &rule->originals, &data->counts, k, assignments));
    for (int32_t *label = assignments->labels; label < assignments->labels + rows; label++)
        *label = *label < (int32_t)k ? *label : rule->original_tracks[(size_t)*label - k];
    return STATUS_OK;
}

Status track_rule_save(const TrackRule *rule, const ThemeData *data, Bundle *state) {
    if (rule->originals.rows) {
        TRY(matrix_save(&rule->originals, "storms", state));
        TRY(BUNDLE_PUT(state, "storm_tracks", rule->original_tracks, rule->originals.rows));
    }
    return themes_save(&rule->themes, data, state);
}

static Status track_rule_load(const Bundle *state, const ThemeData *data, TrackRule *rule) {
    *rule = (TrackRule){0};
    if (bundle_find(state, "storm_tracks")) {
        TRY(matrix_load(state, "storms", &rule->originals));
        TRY(BUNDLE_GET(state, "storm_tracks", rule->original_tracks, rule->originals.rows));
    }
    return themes_load(state, data, &rule->themes);
}

bool tracks_is_of_copies(const Tracks *tracks, size_t track) {
    const NamedArray *storms = bundle_find(&tracks->state, "storm_tracks");
    for (size_t i = 0; storms && i < storms->count; i++)
        if (((const int32_t *)storms->data)[i] == (int32_t)track)
            return true;
    return false;
}

Status tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                     const int32_t *settled, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    *assignments = (Assignments){0};
    if (!features->rows)
        return STATUS_OK;
    if (bundle_find(&tracks->state, "floor"))
        return centre_tracks_assign(run, arena, tracks, features, assignments);
    ThemeData data = theme_data_of(features);
    TrackRule rule;
    int32_t *by_row = NULL;
    TRY(track_rule_load(&tracks->state, &data, &rule));
    if (settled)
        TRY(ALLOC(&scratch, by_row, features->rows));
    for (size_t row = 0; settled && row < features->rows; row++)
        by_row[row] = settled[features->row_documents[row]];
    return track_rule_assign(run, arena, &rule, &data, by_row, assignments);
}

Status tracks_save(const Tracks *tracks, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "tracks.k", tracks->k));
    return bundle_put_all(bundle, "tracks.state.", &tracks->state);
}

Status tracks_load(const Bundle *bundle, Tracks *tracks) {
    tracks->state = (Bundle){.arena = bundle->arena};
    TRY(bundle_get_size(bundle, "tracks.k", &tracks->k));
    return bundle_part(bundle, bundle_find(bundle, "tracks.floor") ? "tracks." : "tracks.state.", &tracks->state);
}
