/* Making, changing, reading and deleting monitors. */
#include "edits/editing.h"
#include "kindred/model/training_set.h"
#include "refit_schedule.h"
#include "registry.h"
#include "theme_list.h"
#include "watch_matches.h"
#include "webhook_list.h"

static Status print_spec(Arena *arena, const MonitorSpec *spec, Str *text) {
    SCOPED(json_free) cJSON *echo = json_object();
    TRY(monitor_spec_echo(echo, spec, (GivenThemes){0}));
    return json_print(arena, echo, text);
}

/* What depends on the documents is checked now if there are any, and otherwise by the first fit. */
static Status check_against_corpus(Service *service, const MonitorSpec *spec) {
    SCOPED(snapshot_close) Snapshot at = {0};
    SCOPED(json_free) cJSON *body = NULL;
    ModelSpec model;
    Status status = snapshot_open_named(service, str_from(spec->corpus), &at);
    if (status == STATUS_NOT_FOUND || (status == STATUS_OK && !at.corpus.documents))
        return watches_check(service, NULL, spec->watches);
    TRY(status);
    TRY(watches_check(service, &at.corpus, spec->watches));
    TRY(json_parse(str_from(spec->model), &body));
    return error_within(monitor_model_read_with(&at.arena, body, &at.corpus, spec->listed, &model), "model");
}

static Status create(Service *service, Str name, MonitorSpec *spec, WebhookList *webhooks,
                     Monitor **monitor) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    Str text;
    TRY(print_spec(&scratch, spec, &text));
    MonitorRecord record = {.name = name.data, .corpus = spec->corpus, .spec = text.data};
    TRY(transaction_write(service->database, &write));
    TRY(corpora_ensure(write, spec->corpus, &record.corpus_id));
    TRY(monitor_records_add(write, &record));
    TRY(webhook_list_store(write, service->settings, record.id, webhooks));
    TRY(monitor_create(service, &record, spec, monitor));
    SCOPED(editing_end) Editing editing = {0};
    TRY(editing_begin_new(*monitor, &write, &editing));
    TRY(editing_list_themes(&editing, &(*monitor)->spec));
    Status status = editing_commit(&editing);
    /* Once it is committed, a failure in memory is mended by loading it again. */
    if (status == STATUS_OK || (*monitor)->broken)
        monitor_enlist(*monitor);
    return status;
}

static Status check_change(const MonitorSpec *old, const MonitorSpec *spec, const cJSON *body) {
    SCOPED(json_free) cJSON *model = NULL;
    TRY(json_parse(str_from(old->model), &model));
    const cJSON *before = json_get(model, "filter"), *after = json_get(json_get(body, "model"), "filter");
    bool same_corpus = strcmp(old->corpus, spec->corpus) == 0;
    if (same_corpus && (before == after || cJSON_Compare(before, after, true)))
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_CONFLICT, "monitor_differs", same_corpus ? "model.filter" : "corpus",
        "A monitor keeps its corpus and its filter, since its history is of their documents. Use "
        "another name, or delete this monitor first.");
}

static Status keep_watches(Str old_text, MonitorSpec *spec) {
    SCOPED(json_free) cJSON *old = NULL;
    TRY(json_parse(old_text, &old));
    return watches_read(&spec->arena, json_get(old, "watches"), &spec->watches);
}

/* Alerts must not stop because a script that sets the window knows nothing of them. */
static Status update(Monitor *monitor, MonitorSpec *spec, WebhookList *webhooks, const cJSON *body) {
    SCOPED(editing_end) Editing editing = {0};
    SCOPED(arena_free) Arena scratch = {0};
    TRY(editing_begin(monitor, &editing));
    Transaction *write = editing.at.read;
    MonitorSpec old = monitor->spec;
    Str text, old_text;
    TRY(check_change(&old, spec, body));
    TRY(print_spec(&scratch, &old, &old_text));
    if (!json_get(body, "watches"))
        TRY(keep_watches(old_text, spec));
    TRY(print_spec(&scratch, spec, &text));
    TRY(monitor_records_set_spec(write, monitor->record.id, text.data));
    if (json_get(body, "webhooks"))
        TRY(webhook_list_store(write, monitor->service->settings, monitor->record.id, webhooks));
    TRY(editing_list_themes(&editing, spec));
    Status status = editing.reshapes ? editing_commit(&editing) : transaction_commit(&editing.at.read);
    monitors_ring_bell(monitor->service);
    if ((status != STATUS_OK && !monitor->broken) || str_equal(text, old_text))
        return status;
    if (strcmp(old.model, spec->model) != 0 || old.window != spec->window ||
        old.wall_clock != spec->wall_clock)
        monitor_invalidate_refit(monitor);
    monitor_begin_change(monitor);
    monitor->failure = (Error){0};
    monitor->spec = *spec;
    *spec = old;
    return monitor_end_change(monitor);
}

static Status add_last_refit(cJSON *object, const OpenResult *model) {
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(json_parse(str_from(model->result.summary), &summary));
    resource_check_encoder(summary);
    for (const char *const *key = CHOICES("algorithm", "spec", "features", "timings", "warnings"); *key;
         key++)
        if (json_get(summary, *key))
            json_add_copy(object, *key, json_get(summary, *key));
    if (!json_get(summary, "warnings"))
        json_add_array(object, "warnings");
    return STATUS_OK;
}

static void add_state(cJSON *object, const Monitor *monitor, const Corpus *corpus) {
    const TimeIndex *by_time = &monitor->assignments.by_time;
    const MonitorProgress *progress = &monitor->record.progress;
    size_t live = 0;
    for (size_t id = 0; id < monitor_cluster_count(monitor); id++)
        live += monitor_clusters(monitor)[id].state == CLUSTER_LIVE && !monitor_clusters(monitor)[id].muted;
    json_add_time(object, "created_at", monitor->record.created_at);
    json_add_text(object, "state", progress->refits ? "live" : "waiting");
    json_add_time(object, "as_of", monitor->as_of);
    json_add_time(object, "earliest", series_size(&by_time->all) ? series_at(&by_time->all, 0) : TIME_NONE);
    json_add_integer(object, "k", (int64_t)live);
    json_add_integer(object, "documents", (int64_t)series_count(&by_time->all, monitor_window(monitor)));
    json_add_integer(object, "unassigned",
                     (int64_t)series_count(&by_time->unassigned, monitor_window(monitor)));
    json_add_integer(object, "pending", corpus->sequence - progress->sequence);
    json_add_integer(object, "refits", progress->refits);
    json_add_time(object, "refitted_at", progress->refits ? progress->refitted_at : TIME_NONE);
    if (monitor->failure.status == STATUS_OK)
        json_add_null(object, "error");
    else
        json_add(object, "error", json_problem(&monitor->failure));
}

static Status add_settings_and_state(cJSON *object, const Monitor *monitor, OpenResult *model) {
    ThemeList listed;
    TRY(monitor_open_refit(monitor, model));
    TRY(theme_list_load(model->at.read, monitor->record.id, THEMES_LISTED, &model->at.arena, &listed));
    TRY(monitor_spec_echo(object, &monitor->spec, listed.given));
    add_state(object, monitor, &model->at.corpus);
    return STATUS_OK;
}

static Status render(Monitor *monitor, const WebhookList *put, cJSON **reply) {
    SCOPED(result_close) OpenResult model = {0};
    SCOPED(json_free) cJSON *object = json_object();
    bool busy = monitor_is_busy(monitor);
    json_add_text(object, "name", monitor->record.name);
    pthread_rwlock_rdlock(&monitor->state);
    Status status = add_settings_and_state(object, monitor, &model);
    pthread_rwlock_unlock(&monitor->state);
    TRY(status);
    json_add_bool(object, "refitting", busy);
    TRY(webhook_list_echo(object, model.at.read, monitor->record.id, put));
    TRY(add_last_refit(object, &model));
    pthread_rwlock_rdlock(&monitor->state);
    status = watches_add_warnings(monitor->service, monitor->spec.watches,
                                  cJSON_GetObjectItemCaseSensitive(object, "warnings"));
    pthread_rwlock_unlock(&monitor->state);
    TRY(status);
    *reply = json_take(&object);
    return STATUS_OK;
}

/* A monitor that was read may be sent back whole. In any other body, `k` or `algorithm` is a mistake. */
static Status copy_settings(const cJSON *body, cJSON **settings) {
    if (!(*settings = cJSON_Duplicate(body, true)))
        return FAIL_NO_MEMORY();
    for (const char *const *key =
             CHOICES("name", "created_at", "state", "as_of", "earliest", "k", "documents", "unassigned",
                     "pending", "refits", "refitted_at", "error", "refitting", "algorithm", "spec",
                     "features", "timings", "warnings");
         *key && json_get(body, "created_at"); key++)
        cJSON_DeleteItemFromObjectCaseSensitive(*settings, *key);
    return STATUS_OK;
}

Status service_put_monitor(Service *service, Str name, const cJSON *body, bool *created, cJSON **reply) {
    SCOPED(json_free) cJSON *settings = NULL;
    SCOPED(monitor_spec_free) MonitorSpec spec = {0};
    SCOPED(webhook_list_free) WebhookList webhooks = {0};
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(check_name("monitor", name));
    TRY(copy_settings(body, &settings));
    TRY(monitor_spec_read(settings, service->settings, &spec));
    TRY(webhook_list_read(json_get(body, "webhooks"), &webhooks));
    TRY(check_against_corpus(service, &spec));
    {
        SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->monitors->gate);
        *created = monitor_find(service, name, &monitor) != STATUS_OK;
        TRY(*created ? create(service, name, &spec, &webhooks, &monitor)
                     : update(monitor, &spec, &webhooks, body));
    }
    service_corpus_changed(service, monitor->record.corpus);
    return render(monitor, &webhooks, reply);
}

Status service_get_monitor(Service *service, Str name, cJSON **reply) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_find(service, name, &monitor));
    return render(monitor, NULL, reply);
}

Status service_list_monitors(Service *service, Listing *listing) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    while (monitor_next(service, &monitor)) {
        if ((size_t)monitor->record.id < listing_start(listing))
            continue;
        if (!listing_row(listing, (size_t)monitor->record.id))
            break;
        cJSON *object;
        TRY(render(monitor, NULL, &object));
        row_members(listing, object);
    }
    return STATUS_OK;
}

static Status erase(Monitor *monitor) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    TRY(monitor_records_delete(write, monitor->record.id));
    TRY(transaction_commit(&write));
    monitor->deleted = true;
    monitor_delist(monitor);
    return STATUS_OK;
}

Status service_delete_monitor(Service *service, Str name) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->monitors->gate);
    TRY(monitor_find(service, name, &monitor));
    TRY(erase(monitor));
    if (monitor->job)
        jobs_cancel(service->jobs, monitor->job);
    service_changed(service);
    return STATUS_OK;
}
