/* Giving a monitor themes, changing them and giving them up. */
#include "../assign.h"
#include "../theme_list.h"
#include "editing.h"
#include "kindred/model/guide_rows.h"

static Status load(Editing *editing, ThemeList *list) {
    return theme_list_load(editing->at.read, editing->monitor->record.id, THEMES_ALL, &editing->at.arena,
                           list);
}

static Status print_theme(Arena *arena, const GivenTheme *theme, Str *text) {
    SCOPED(json_free) cJSON *object = json_object();
    given_theme_echo(object, theme);
    return json_print(arena, object, text);
}

/* Refuses a theme that this monitor could do nothing with. */
static Status check_usable(Editing *editing, const MonitorSpec *spec, GivenTheme *theme) {
    SCOPED(json_free) cJSON *body = NULL;
    Snapshot *at = &editing->at;
    Run run = service_run(at->service);
    ModelSpec model;
    TRY(json_parse(str_from(spec->model), &body));
    TRY(monitor_model_read_with(&at->arena, body, at->corpus.documents ? &at->corpus : NULL,
                                (GivenThemes){theme, 1}, &model));
    return given_theme_check_content(&run, at->service, theme, &model.features.options);
}

/* The documents that a theme has had may have been erased, so only a new one's must be there. */
static Status store(Editing *editing, const GivenTheme *theme, ThemeRecord record, bool is_new) {
    int64_t monitor = editing->monitor->record.id;
    GivenTheme bare = *theme;
    Str definition;
    size_t unknown;
    bare.documents.count = 0;
    TRY(print_theme(&editing->at.arena, &bare, &definition));
    record.definition = definition.data;
    record.revision = editing_revision(editing);
    editing->reshapes = true;
    TRY(monitor_themes_delete(editing->at.read, monitor, record.cluster));
    TRY(monitor_themes_put(editing->at.read, monitor, &record));
    Placement like = {.revision = record.revision, .cluster = record.cluster, .is_example = true};
    TRY(editing_place(editing, like, theme->documents, &unknown, &(size_t){0}));
    return is_new && unknown < theme->documents.count
               ? given_theme_refuse_document(theme, theme->documents.items[unknown])
               : STATUS_OK;
}

static Status add(Editing *editing, const MonitorSpec *spec, GivenTheme *theme, bool listed, int32_t *id) {
    TRY(check_usable(editing, spec, theme));
    TRY(editing_add_cluster(editing,
                            (MonitorCluster){.given_label = label_from(theme->label), .is_given = true}, id));
    return store(editing, theme, (ThemeRecord){*id, listed}, true);
}

static Status drop_missing_documents(Editing *editing, GivenTheme *theme) {
    SCOPED(interner_free) Interner seen = {0};
    StrList ids = theme->documents;
    int64_t *sequences;
    TRY(documents_locate_all(&editing->at, &editing->at.arena, ids, &sequences));
    theme->documents.count = 0;
    for (size_t i = 0; i < ids.count; i++) {
        if (sequences[i])
            TRY(interner_add(&seen, ids.items[theme->documents.count] = ids.items[i], &(uint32_t){0}));
        theme->documents.count = seen.count;
    }
    return STATUS_OK;
}

static Status change(Editing *editing, GivenTheme theme, const GivenTheme *old, ThemeRecord record) {
    Str text, old_text;
    TRY(drop_missing_documents(editing, &theme));
    TRY(print_theme(&editing->at.arena, &theme, &text));
    TRY(print_theme(&editing->at.arena, old, &old_text));
    if (record.listed && str_equal(text, old_text))
        return STATUS_OK;
    record.listed = true;
    return store(editing, &theme, record, false);
}

/* One that was merged away stays so. Older documents keep it, as they do any cluster that fades. */
static Status withdraw(Editing *editing, int32_t id) {
    const Monitor *monitor = editing->monitor;
    MonitorCluster *clusters = editing_clusters(editing), *cluster = &clusters[id];
    editing_revision(editing);
    editing->reshapes = true;
    cluster->is_given = false;
    TRY(monitor_themes_delete(editing->at.read, monitor->record.id, id));
    if (cluster->state == CLUSTER_MERGED)
        return STATUS_OK;
    EntryList entries = entries_in(&monitor->assignments.entries);
    cluster->state = CLUSTER_FADED;
    TRY(editing_undo_into(editing, id));
    for (size_t i = 0; i < entries.count; i++) {
        MonitorEntry entry = entries.items[i];
        if (cluster_heir(clusters, entry.cluster) != id || entry.time < monitor_window(monitor).from)
            continue;
        entry.cluster = ENTRY_UNASSIGNED;
        BUFFER_PUSH(&editing->revised, MonitorEntry, entry);
    }
    if (!cluster->muted)
        editing_report(editing, EVENT_FADED, id, CLUSTER_NONE,
                       series_size(time_index_series(&monitor->assignments.by_time, id)));
    cluster->own_label = cluster->given_label;
    cluster->given_label = (Label){0};
    cluster->muted = false;
    return STATUS_OK;
}

static size_t find_label(const GivenThemes *given, Str label) {
    size_t place = 0;
    while (place < given->count && !str_equal(given->themes[place].label, label))
        place++;
    return place;
}

static Status check_closed(bool closed, size_t themes) {
    return !closed || themes ? STATUS_OK
                             : FAIL_FIELD(STATUS_INVALID, "invalid_option", "model.params.themes",
                                          "With `discover` false, a monitor needs at least one given theme.");
}

/* Of the themes that stay, and `wanted`. */
static Status check_together(Editing *editing, const ThemeList *old, const GivenThemes *wanted,
                             bool replaces) {
    GivenThemes all = {0};
    TRY(ALLOC(&editing->at.arena, all.themes, old->given.count + wanted->count));
    for (size_t i = 0; i < old->given.count; i++)
        if (!replaces ||
            (!old->records[i].listed && find_label(wanted, old->given.themes[i].label) == wanted->count))
            all.themes[all.count++] = old->given.themes[i];
    for (size_t i = 0; i < wanted->count; i++)
        all.themes[all.count++] = wanted->themes[i];
    TRY(check_closed(wanted->closed, all.count));
    return replaces ? error_within(given_themes_check(&all), "model.params") : given_themes_check(&all);
}

Status editing_list_themes(Editing *editing, const MonitorSpec *spec) {
    const GivenThemes *wanted = &spec->listed;
    ThemeList old;
    TRY(load(editing, &old));
    TRY(check_together(editing, &old, wanted, true));
    if (wanted->closed != editing->monitor->spec.listed.closed) {
        editing_revision(editing);
        editing->reshapes = true;
    }
    for (size_t i = 0; i < old.given.count; i++)
        if (old.records[i].listed && find_label(wanted, old.given.themes[i].label) == wanted->count)
            TRY(withdraw(editing, old.records[i].cluster));
    for (GivenTheme *theme = wanted->themes; theme < wanted->themes + wanted->count; theme++) {
        size_t place = find_label(&old.given, theme->label);
        TRY(error_within(place < old.given.count
                             ? change(editing, *theme, &old.given.themes[place], old.records[place])
                             : add(editing, spec, theme, true, &(int32_t){0}),
                         "model"));
    }
    return STATUS_OK;
}

Status service_give_theme(Service *service, Str name, const cJSON *body, int32_t *cluster) {
    SCOPED(editing_end) Editing editing = {0};
    ThemeList old;
    GivenTheme theme;
    TRY(editing_open(service, name, &editing));
    TRY(given_theme_read(&editing.at.arena, body, &theme));
    TRY(load(&editing, &old));
    TRY(check_together(&editing, &old, &(GivenThemes){&theme, 1}, false));
    TRY(add(&editing, &editing.monitor->spec, &theme, false, cluster));
    return editing_commit_and_refit(&editing);
}

Status service_withdraw_theme(Service *service, Str name, Str cluster) {
    SCOPED(editing_end) Editing editing = {0};
    ThemeList list;
    size_t id;
    TRY(editing_open(service, name, &editing));
    TRY(cluster_parse_id(cluster, editing_cluster_count(&editing), &id));
    if (!editing_clusters(&editing)[id].is_given)
        return FAIL(STATUS_CONFLICT, "cluster_not_given",
                    "Cluster %zu is not a given theme, so it cannot be given up. Mute or merge it instead.",
                    id);
    TRY(load(&editing, &list));
    TRY(check_closed(editing.monitor->spec.listed.closed, list.given.count - 1));
    TRY(withdraw(&editing, (int32_t)id));
    return editing_commit_and_refit(&editing);
}
