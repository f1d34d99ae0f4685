/* Assigns documents to finished themes, and stores those themes. */
#include "../themes/guided_rows.h"
#include "tracking_steps.h"

/* How much better another theme must be for a settled document to move: in nats, and as a share of the
 * typical cosine. */
static const float LOYAL_EVIDENCE = 10, LOYAL_COSINE = 0.3F;

static Status release_to_revised(const Run *run, const TrackRule *rule, const ThemeData *data, int32_t *had) {
    SCOPED(arena_free) Arena scratch = {0};
    Assignments afresh;
    if (!rule->guides.given || !memchr(rule->revised, true, rule->guides.given))
        return STATUS_OK;
    TRY(themes_assign(run, &scratch, &rule->themes, data, NULL, &afresh));
    for (size_t row = 0; row < theme_data_rows(data); row++)
        if (afresh.labels[row] >= 0 && (size_t)afresh.labels[row] < rule->guides.given &&
            rule->revised[afresh.labels[row]])
            had[row] = afresh.labels[row];
    return STATUS_OK;
}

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
    if (had)
        TRY(release_to_revised(run, rule, data, had));
    Loyalty loyalty = {had, TUNE("LE", LOYAL_EVIDENCE), TUNE("LC", LOYAL_COSINE)};
    TRY(guided_assign(run, arena, &rule->themes, &rule->guides, data, NULL, had ? &loyalty : NULL,
                      assignments));
    if (!rule->originals.rows)
        return STATUS_OK;
    TRY(duplicate_clusters_assign(run, &rule->originals, &data->counts, k, assignments));
    for (int32_t *label = assignments->labels; label < assignments->labels + rows; label++)
        *label = *label < (int32_t)k ? *label : rule->original_tracks[(size_t)*label - k];
    return STATUS_OK;
}

Status track_rule_follow_moves(const Run *run, Arena *arena, const TrackRule *rule, const ThemeData *data,
                               Assignments *assignments, bool **followed) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = theme_data_rows(data);
    int32_t *by_keyword;
    TRY(ALLOC(arena, *followed, rows));
    TRY(ALLOC(&scratch, by_keyword, rows));
    memset(by_keyword, CLUSTER_NONE, rows * sizeof *by_keyword);
    if (rule->corrections.count)
        TRY(keywords_apply(run, &rule->guides, &rule->themes.rocchio, &data->counts, by_keyword));
    return corrections_apply(run, &rule->corrections, &rule->themes, data, by_keyword, assignments,
                             *followed);
}

Status track_rule_save(const TrackRule *rule, const ThemeData *data, Bundle *state) {
    if (rule->guides.given) {
        TRY(guide_rules_save(&rule->guides, state));
        TRY(BUNDLE_PUT(state, "revised", rule->revised, rule->guides.given));
    }
    TRY(corrections_save(&rule->corrections, state));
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
    TRY(themes_load(state, data, &rule->themes));
    TRY(guide_rules_load(state, data, rule->themes.k, &rule->guides));
    if (rule->guides.given)
        TRY(BUNDLE_GET(state, "revised", rule->revised, rule->guides.given));
    return corrections_load(state, data, &rule->corrections);
}

bool tracks_is_of_copies(const Tracks *tracks, size_t track) {
    const NamedArray *storms = bundle_find(&tracks->state, "storm_tracks");
    for (size_t i = 0; storms && i < storms->count; i++)
        if (((const int32_t *)storms->data)[i] == (int32_t)track)
            return true;
    return false;
}

Status tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                     const int32_t *settled, Assignments *assignments, bool **followed) {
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
    TRY(track_rule_assign(run, arena, &rule, &data, by_row, assignments));
    return track_rule_follow_moves(run, arena, &rule, &data, assignments, followed);
}

Status tracks_save(const Tracks *tracks, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "tracks.k", tracks->k));
    return bundle_put_all(bundle, "tracks.state.", &tracks->state);
}

Status tracks_load(const Bundle *bundle, Tracks *tracks) {
    tracks->state = (Bundle){.arena = bundle->arena};
    TRY(bundle_get_size(bundle, "tracks.k", &tracks->k));
    return bundle_part(bundle, bundle_find(bundle, "tracks.floor") ? "tracks." : "tracks.state.",
                       &tracks->state);
}
