/* Putting documents in a cluster. */
#include "../assign.h"
#include "editing.h"

enum { MOST_MOVED = 1000 };

Status editing_place(Editing *editing, Placement like, StrList ids, size_t *unknown, size_t *moved) {
    const Monitor *monitor = editing->monitor;
    const MonitorCluster *clusters = editing_clusters(editing);
    int64_t *sequences;
    *unknown = ids.count;
    *moved = 0;
    TRY(documents_locate_all(&editing->at, &editing->at.arena, ids, &sequences));
    for (size_t i = 0; i < ids.count; i++) {
        const MonitorEntry *known = assignment_index_find(&monitor->assignments, sequences[i]);
        /* One that has yet to be counted is placed then. */
        if (!known && sequences[i] <= monitor->record.progress.sequence) {
            *unknown = *unknown < i ? *unknown : i;
            continue;
        }
        like.document = ids.items[i];
        like.previous = known ? known->cluster : ENTRY_UNASSIGNED;
        TRY(monitor_placements_add(editing->at.read, monitor->record.id, &like));
        *moved +=
            like.cluster < 0 ? like.previous >= 0 : cluster_heir(clusters, like.previous) != like.cluster;
        if (!known)
            continue;
        MonitorEntry entry = *known;
        entry_place(&entry, like.cluster);
        BUFFER_PUSH(&editing->revised, MonitorEntry, entry);
    }
    return STATUS_OK;
}

/* Each once. An id may be written as a number, as in an upload. */
static Status read_ids(Arena *arena, const cJSON *body, StrList *ids) {
    SCOPED(interner_free) Interner seen = {0};
    const cJSON *list = json_get(body, "ids");
    size_t count = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 0;
    TRY(json_only_keys(body, CHOICES("ids")));
    if (!list || !count || count > MOST_MOVED)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "ids",
                          "`ids` must be a list of 1 to %d document ids.", MOST_MOVED);
    TRY(ALLOC(arena, ids->items, count));
    for (const cJSON *item = list->child; item; item = item->next) {
        uint32_t number;
        if (!cJSON_IsString(item) && !cJSON_IsNumber(item))
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "ids",
                              "Each of `ids` must be a string or a number.");
        TRY(json_scalar_text(arena, item, &ids->items[ids->count]));
        TRY(interner_add(&seen, ids->items[ids->count], &number));
        ids->count = seen.count;
    }
    return STATUS_OK;
}

static Status read_cluster(const Editing *editing, Str text, int32_t *cluster) {
    size_t id;
    *cluster = CLUSTER_NONE;
    if (str_equal(text, STR("unassigned")))
        return STATUS_OK;
    TRY(cluster_parse_id(text, editing_cluster_count(editing), &id));
    *cluster = (int32_t)id;
    return editing_require_live(editing, id);
}

Status service_move_documents(Service *service, Str name, Str cluster, const cJSON *body, cJSON **reply) {
    SCOPED(editing_end) Editing editing = {0};
    MonitorEdit edit = {EDIT_MOVE};
    StrList ids = {0};
    size_t unknown;
    TRY(editing_open(service, name, &editing));
    TRY(read_cluster(&editing, cluster, &edit.cluster));
    TRY(read_ids(&editing.at.arena, body, &ids));
    Placement like = {.revision = editing_revision(&editing),
                      .cluster = edit.cluster < 0 ? ENTRY_UNASSIGNED : edit.cluster};
    TRY(editing_place(&editing, like, ids, &unknown, &edit.count));
    if (unknown < ids.count)
        return FAIL_FIELD(STATUS_INVALID, "unknown_document", "ids",
                          "The monitor has no document `%.*s`, so nothing was moved.",
                          STR_ARG(ids.items[unknown]));
    TRY(editing_record(&editing, &edit));
    TRY(editing_commit(&editing));
    *reply = json_object();
    json_add_id(*reply, "edit", edit.id);
    json_add_number(*reply, "cluster", edit.cluster < 0 ? NAN : (double)edit.cluster);
    json_add_integer(*reply, "count", (int64_t)edit.count);
    return STATUS_OK;
}
