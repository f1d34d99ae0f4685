/* One pass from the newest document back, which ends for a cluster once all its label's words are found. That
 * usually takes a few documents. */
#include "label_redaction.h"

#include "kindred/model/label_check.h"
#include "monitor_update.h"

enum { DOCUMENTS_AT_ONCE = 256 };

typedef struct {
    SoughtPhrase **sought; /* by the cluster that holds the documents, which is the heir of a merged one */
    size_t count;          /* of those that are not NULL */
    int32_t holders[DOCUMENTS_AT_ONCE];
    int64_t sequences[DOCUMENTS_AT_ONCE];
    size_t first; /* those two fill from the end, so that they ascend */
} Search;

void labels_recheck(Monitor *monitor, int32_t cluster) {
    int32_t holder = cluster_heir(monitor_clusters(monitor), cluster);
    if (holder >= 0 && (size_t)holder < BUFFER_COUNT(&monitor->labels_checked, bool))
        BUFFER_ITEMS(&monitor->labels_checked, bool)[holder] = false;
}

void labels_recheck_all(Monitor *monitor) {
    buffer_free(&monitor->labels_checked);
}

static Status strike_found(void *context, size_t index, const StoredDocument *stored) {
    Search *search = context;
    SoughtPhrase **sought = &search->sought[search->holders[search->first + index]];
    if (!*sought)
        return STATUS_OK;
    TRY(label_strike(sought, &stored->document));
    search->count -= !*sought;
    return STATUS_OK;
}

static Status search_documents(const Monitor *monitor, Search *search) {
    SCOPED(snapshot_close) Snapshot now = {0};
    EntryList left = entries_in(&monitor->assignments.entries);
    TRY(snapshot_open(monitor->service, monitor->record.corpus_id, &now));
    while (left.count && search->count) {
        for (search->first = DOCUMENTS_AT_ONCE; left.count && search->first;) {
            const MonitorEntry *entry = &left.items[--left.count];
            int32_t holder = cluster_heir(monitor_clusters(monitor), entry->cluster);
            if (holder < 0 || !search->sought[holder])
                continue;
            search->holders[--search->first] = holder;
            search->sequences[search->first] = entry->sequence;
        }
        TRY(documents_pick(now.read, &now.corpus, search->sequences + search->first,
                           DOCUMENTS_AT_ONCE - search->first, strike_found, search));
    }
    return STATUS_OK;
}

static Status drop_labels(Monitor *monitor, const Search *search) {
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    TRY(monitor_update_begin(monitor, &update));
    for (size_t holder = 0; holder < monitor_cluster_count(monitor); holder++)
        for (const SoughtPhrase *phrase = search->sought[holder]; phrase; phrase = phrase->next) {
            MonitorCluster *cluster = &monitor_update_clusters(&update)[phrase->cluster];
            cluster->own_label = (Label){0};
            if (cluster->state == CLUSTER_LIVE)
                monitor->deleted_at = monitor->record.progress.sequence;
        }
    return monitor_update_commit(monitor, &update);
}

Status labels_redact(Monitor *monitor) {
    if (!monitor->redaction_due)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = monitor_cluster_count(monitor);
    Search search = {0};
    TRY(ALLOC(&scratch, search.sought, count));
    for (size_t id = 0; id < count; id++) {
        size_t holder = (size_t)cluster_heir(monitor_clusters(monitor), (int32_t)id);
        if (holder >= BUFFER_COUNT(&monitor->labels_checked, bool) ||
            !BUFFER_ITEMS(&monitor->labels_checked, bool)[holder])
            TRY(label_seek(&scratch, label_str(&monitor_clusters(monitor)[id].own_label), id,
                           &search.sought[holder]));
    }
    for (size_t holder = 0; holder < count; holder++)
        search.count += search.sought[holder] != NULL;
    if (search.count)
        TRY(search_documents(monitor, &search));
    if (search.count)
        TRY(drop_labels(monitor, &search));
    labels_recheck_all(monitor);
    for (size_t id = 0; id < count; id++)
        BUFFER_PUSH(&monitor->labels_checked, bool, true);
    TRY(buffer_status(&monitor->labels_checked));
    monitor->redaction_due = false;
    return STATUS_OK;
}
