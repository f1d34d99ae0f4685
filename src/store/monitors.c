#include "kindred/store/monitors.h"

#include "kindred/base/clock.h"
#include "sql.h"

#include <math.h>
#include <stdlib.h>

Status monitor_records_add(Transaction *write, MonitorRecord *record) {
    record->created_at = clock_now();
    TRY(EXECUTE(write, "INSERT INTO monitors (name, corpus_id, spec, created_at) VALUES (?, ?, ?, ?)",
                STRING(record->name), INT(record->corpus_id), STRING(record->spec), INT(record->created_at)));
    record->id = sql_inserted_id(write);
    return STATUS_OK;
}

#define PROGRESS_COLUMNS                                                                                     \
    "m.sequence, refit, refit_sequence, refits, refitted_at, rescan, revision, edited_until"

static MonitorProgress read_progress(Query *query) {
    return (MonitorProgress){query_int(query, 0), query_int(query, 1), query_int(query, 2),
                             query_int(query, 3), query_int(query, 4), query_int(query, 5),
                             query_int(query, 6), query_int(query, 7)};
}

static Status read_record(Query *row, Arena *arena, void *item) {
    MonitorRecord *record = item;
    *record = (MonitorRecord){.progress = read_progress(row),
                              .id = query_int(row, 8),
                              .corpus_id = query_int(row, 9),
                              .created_at = query_int(row, 10)};
    TRY(query_copy(row, 11, arena, &record->name));
    TRY(query_copy(row, 12, arena, &record->corpus));
    return query_copy(row, 13, arena, &record->spec);
}

Status monitor_records_list(Transaction *read, Arena *arena, MonitorRecord **records, size_t *count) {
    Query query =
        QUERY(read, "SELECT " PROGRESS_COLUMNS ", m.id, corpus_id, m.created_at, m.name, c.name, spec "
                    "FROM monitors m JOIN corpora c ON c.id = corpus_id ORDER BY m.id");
    return QUERY_ALL(query, read_record, arena, *records, count);
}

Status monitor_records_get_progress(Transaction *read, int64_t id, MonitorProgress *progress) {
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT " PROGRESS_COLUMNS " FROM monitors m WHERE id = ?", INT(id));
    if (query_next(&query))
        *progress = read_progress(&query);
    return query.status;
}

Status monitor_records_set_spec(Transaction *write, int64_t id, const char *spec) {
    return EXECUTE(write, "UPDATE monitors SET spec = ? WHERE id = ?", STRING(spec), INT(id));
}

Status monitor_records_advance(Transaction *write, int64_t id, const MonitorProgress *progress) {
    TRY(EXECUTE(write,
                "DELETE FROM results WHERE id = (SELECT retired FROM monitors WHERE id = ? AND refit <> ?)",
                INT(id), INT(progress->refit)));
    return EXECUTE(
        write,
        "UPDATE monitors SET retired = iif(refit = ?2, retired, refit), sequence = ?1, refit = ?2, "
        "refit_sequence = ?3, refits = ?4, refitted_at = ?5, rescan = ?7, revision = ?8, "
        "edited_until = ?9 WHERE id = ?6",
        INT(progress->sequence), INT(progress->refit), INT(progress->refit_sequence), INT(progress->refits),
        INT(progress->refitted_at), INT(id), INT(progress->rescan), INT(progress->revision),
        INT(progress->edited_until));
}

Status monitor_records_prune(Transaction *write, int64_t id, const char *job_spec, size_t keep) {
    TRY(EXECUTE(write, "DELETE FROM results WHERE id = (SELECT retired FROM monitors WHERE id = ?)",
                INT(id)));
    return EXECUTE(write,
                   "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE kind = 'refit' AND state >= 2 "
                   "AND spec = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                   STRING(job_spec), INT(keep));
}

Status monitor_records_delete(Transaction *write, int64_t id) {
    return EXECUTE(write, "DELETE FROM monitors WHERE id = ?", INT(id));
}

Label label_from(Str text) {
    Label label = {text.length < LABEL_BYTES ? text.length : LABEL_BYTES};
    while (label.length && label.length < text.length && (text.data[label.length] & 0xc0) == 0x80)
        label.length--;
    if (label.length)
        memcpy(label.bytes, text.data, label.length);
    return label;
}

Status monitor_clusters_put(Transaction *write, int64_t monitor, size_t id, const MonitorCluster *cluster) {
    return EXECUTE(write, "REPLACE INTO monitor_clusters VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", INT(monitor),
                   INT(id), INT(cluster->state), INT(cluster->merged_into), INT(cluster->muted),
                   INT(cluster->tracked), INT(cluster->excited_until), TEXT(label_str(&cluster->own_label)),
                   TEXT(label_str(&cluster->given_label)));
}

Status monitor_clusters_load(Transaction *read, int64_t monitor, Buffer *clusters) {
    SCOPED(query_end)
    Query query = QUERY(read,
                        "SELECT state, merged_into, muted, tracked, excited_until, own_label, given_label, "
                        "id IN (SELECT cluster FROM monitor_themes WHERE monitor = ?1) "
                        "FROM monitor_clusters WHERE monitor = ?1 ORDER BY id",
                        INT(monitor));
    while (query_next(&query)) {
        MonitorCluster cluster = {(ClusterState)query_int(&query, 0),
                                  (int32_t)query_int(&query, 1),
                                  query_int(&query, 2),
                                  query_int(&query, 3),
                                  query_int(&query, 4),
                                  label_from(query_str(&query, 5)),
                                  label_from(query_str(&query, 6)),
                                  query_int(&query, 7)};
        BUFFER_PUSH(clusters, MonitorCluster, cluster);
    }
    TRY(query.status);
    return buffer_status(clusters);
}

/* An entry as it lies in a page, little-endian. The sequence number of an undated one is negated, and so is
 * the score of one that is steered. */
typedef struct {
    int64_t sequence, time;
    int32_t cluster;
    float score;
} StoredEntry;

Status monitor_pages_put(Transaction *write, int64_t monitor, int64_t page, const MonitorEntry *entries,
                         size_t count) {
    if (!count)
        return EXECUTE(write, "DELETE FROM monitor_pages WHERE monitor = ? AND page = ?", INT(monitor),
                       INT(page));
    StoredEntry stored[MONITOR_PAGE_SPAN];
    for (size_t i = 0; i < count; i++)
        stored[i] =
            (StoredEntry){entries[i].undated ? -entries[i].sequence : entries[i].sequence, entries[i].time,
                          entries[i].cluster, copysignf(entries[i].score, entries[i].steered ? -1 : 1)};
    Str bytes = {(const char *)stored, count * sizeof *stored};
    return EXECUTE(write,
                   "INSERT INTO monitor_pages VALUES (?1, ?2, ?3, ?4) "
                   "ON CONFLICT DO UPDATE SET checksum = ?3, entries = ?4",
                   INT(monitor), INT(page), INT(str_hash(bytes, (uint64_t)page)),
                   BLOB(bytes.data, bytes.length));
}

Status monitor_pages_load(Transaction *read, int64_t monitor, Buffer *entries) {
    SCOPED(query_end)
    Query query =
        QUERY(read, "SELECT page, checksum, entries FROM monitor_pages WHERE monitor = ? ORDER BY page",
              INT(monitor));
    while (query_next(&query)) {
        Str bytes = query_str(&query, 2);
        TRY(query.status);
        if (str_hash(bytes, (uint64_t)query_int(&query, 0)) != (uint64_t)query_int(&query, 1))
            return FAIL(STATUS_DAMAGED, "damaged", "A page of the monitor's assignments fails its checksum.");
        for (size_t at = 0; at + sizeof(StoredEntry) <= bytes.length; at += sizeof(StoredEntry)) {
            StoredEntry stored;
            memcpy(&stored, bytes.data + at, sizeof stored);
            MonitorEntry entry = {llabs(stored.sequence), stored.time,         stored.cluster,
                                  fabsf(stored.score),    stored.sequence < 0, signbit(stored.score)};
            BUFFER_PUSH(entries, MonitorEntry, entry);
        }
    }
    TRY(query.status);
    return buffer_status(entries);
}

Status monitor_pages_clear(Transaction *write, int64_t monitor) {
    TRY(EXECUTE(write, "DELETE FROM monitor_pages WHERE monitor = ?", INT(monitor)));
    return EXECUTE(write, "UPDATE monitors SET sequence = 0 WHERE id = ?", INT(monitor));
}

static Value sequences_blob(SequenceList sequences) {
    return BLOB(sequences.items, sequences.count * sizeof *sequences.items);
}

Status monitor_events_add(Transaction *write, int64_t monitor, const MonitorEvent *event) {
    TRY(EXECUTE(write,
                "INSERT INTO monitor_events VALUES (?1, "
                "(SELECT coalesce(max(id), 0) + 1 FROM monitor_events WHERE monitor = ?1), "
                "?, ?, ?, ?, ?, ?, ?, ?, ?)",
                INT(monitor), INT(event->type), INT(event->cluster), INT(event->related), INT(event->time),
                INT(event->count), REAL(event->expected), INT(event->period), INT(event->detected_at),
                TEXT(label_str(&event->watch))));
    if (!event->documents.count)
        return STATUS_OK;
    return EXECUTE(
        write,
        "INSERT INTO monitor_event_documents SELECT ?1, max(id), ?2 FROM monitor_events WHERE monitor = ?1",
        INT(monitor), sequences_blob(event->documents));
}

static Status read_sequences(Query *row, int column, Arena *arena, SequenceList *sequences) {
    Str bytes = query_str(row, column);
    TRY(row->status);
    sequences->count = bytes.length / sizeof(int64_t);
    return sequences->count ? COPY(arena, sequences->items, bytes.data, sequences->count) : STATUS_OK;
}

Status monitor_events_get_documents(Transaction *read, int64_t monitor, int64_t event, Arena *arena,
                                    SequenceList *documents) {
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT sequences FROM monitor_event_documents WHERE monitor = ? AND event = ?",
                        INT(monitor), INT(event));
    *documents = (SequenceList){0};
    return query_next(&query) ? read_sequences(&query, 0, arena, documents) : query.status;
}

#define SELECT_EVENTS                                                                                        \
    "SELECT type, cluster, related, time, count, expected, period, id, detected_at, watch "                  \
    "FROM monitor_events WHERE monitor = ? AND id BETWEEN ? AND ? ORDER BY id"

Status monitor_events_visit(Transaction *read, int64_t monitor, const EventSelection *selection,
                            bool (*visit)(void *context, const MonitorEvent *event), void *context) {
    SCOPED(query_end)
    Query query = QUERY(read, selection->newest_first ? SELECT_EVENTS " DESC" : SELECT_EVENTS, INT(monitor),
                        INT(selection->first), INT(selection->last));
    while (query_next(&query)) {
        MonitorEvent event = {(EventType)query_int(&query, 0),
                              (int32_t)query_int(&query, 1),
                              (int32_t)query_int(&query, 2),
                              query_int(&query, 3),
                              (size_t)query_int(&query, 4),
                              query_real(&query, 5),
                              query_int(&query, 6),
                              query_int(&query, 7),
                              query_is_null(&query, 8) ? TIME_NONE : query_int(&query, 8),
                              label_from(query_str(&query, 9))};
        TRY(query.status);
        if (!visit(context, &event))
            break;
    }
    return query.status;
}

Status monitor_spike_periods_add(Transaction *write, int64_t monitor, const MonitorEvent *period,
                                 int64_t oldest) {
    TRY(EXECUTE(write, "DELETE FROM monitor_spike_periods WHERE monitor = ? AND time < ?", INT(monitor),
                INT(oldest)));
    return EXECUTE(write, "REPLACE INTO monitor_spike_periods VALUES (?, ?, ?, ?, ?)", INT(monitor),
                   INT(period->time), INT(period->cluster), INT(period->period),
                   sequences_blob(period->documents));
}

static Status read_surge(Query *row, Arena *arena, void *item) {
    MonitorEvent *surge = item;
    *surge = (MonitorEvent){
        .cluster = (int32_t)query_int(row, 0), .time = query_int(row, 1), .period = query_int(row, 2)};
    return read_sequences(row, 3, arena, &surge->documents);
}

Status monitor_surges_list(Transaction *read, int64_t monitor, int64_t from, Arena *arena,
                           MonitorEvent **surges, size_t *count) {
    Query query = QUERY(read,
                        "SELECT cluster, time, period, sequences FROM monitor_spike_periods WHERE monitor = "
                        "?1 AND time >= ?2 "
                        "UNION ALL SELECT cluster, time, period, sequences FROM monitor_events e "
                        "LEFT JOIN monitor_event_documents d ON d.monitor = ?1 AND event = id "
                        "WHERE e.monitor = ?1 AND time >= ?2 AND type IN (?3, ?4, ?5)",
                        INT(monitor), INT(from), INT(EVENT_SPIKE), INT(EVENT_EMERGED), INT(EVENT_SPLIT));
    return QUERY_ALL(query, read_surge, arena, *surges, count);
}
