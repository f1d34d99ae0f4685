#include "kindred/store/monitor_edits.h"

#include "sql.h"

Status monitor_themes_put(Transaction *write, int64_t monitor, const ThemeRecord *theme) {
    return EXECUTE(write, "REPLACE INTO monitor_themes VALUES (?, ?, ?, ?, ?)", INT(monitor),
                   INT(theme->cluster), INT(theme->listed), INT(theme->revision), STRING(theme->definition));
}

Status monitor_themes_delete(Transaction *write, int64_t monitor, int32_t cluster) {
    TRY(EXECUTE(write, "DELETE FROM monitor_placements WHERE monitor = ? AND cluster = ? AND is_example",
                INT(monitor), INT(cluster)));
    return EXECUTE(write, "DELETE FROM monitor_themes WHERE monitor = ? AND cluster = ?", INT(monitor),
                   INT(cluster));
}

static Status read_theme(Query *row, Arena *arena, void *item) {
    ThemeRecord *theme = item;
    *theme = (ThemeRecord){(int32_t)query_int(row, 0), query_int(row, 1), query_int(row, 2)};
    return query_copy(row, 3, arena, &theme->definition);
}

Status monitor_themes_list(Transaction *read, int64_t monitor, Arena *arena, ThemeRecord **themes,
                           size_t *count) {
    Query query = QUERY(read,
                        "SELECT cluster, listed, revision, definition FROM monitor_themes "
                        "WHERE monitor = ? ORDER BY cluster",
                        INT(monitor));
    return QUERY_ALL(query, read_theme, arena, *themes, count);
}

Status monitor_edits_add(Transaction *write, int64_t monitor, const MonitorEdit *edit) {
    return EXECUTE(write, "INSERT INTO monitor_edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", INT(monitor),
                   INT(edit->id), INT(edit->type), INT(edit->cluster), INT(edit->related),
                   INT(edit->related_count), INT(edit->count), INT(edit->was_muted), INT(edit->job),
                   INT(edit->created_at));
}

Status monitor_edits_delete(Transaction *write, int64_t monitor, int64_t id) {
    TRY(EXECUTE(write, "DELETE FROM monitor_placements WHERE monitor = ? AND revision = ?", INT(monitor),
                INT(id)));
    return EXECUTE(write, "DELETE FROM monitor_edits WHERE monitor = ? AND id = ?", INT(monitor), INT(id));
}

static Status read_edit(Query *row, UNUSED Arena *arena, void *item) {
    *(MonitorEdit *)item =
        (MonitorEdit){(EditType)query_int(row, 0), (int32_t)query_int(row, 1), (int32_t)query_int(row, 2),
                      (int32_t)query_int(row, 3),  (size_t)query_int(row, 4),  query_int(row, 5),
                      query_int(row, 6),           query_int(row, 7),          query_int(row, 8)};
    return STATUS_OK;
}

Status monitor_edits_list(Transaction *read, int64_t monitor, Arena *arena, MonitorEdit **edits,
                          size_t *count) {
    Query query = QUERY(read,
                        "SELECT type, cluster, related, related_count, count, was_muted, job, id, created_at "
                        "FROM monitor_edits WHERE monitor = ? ORDER BY id DESC",
                        INT(monitor));
    return QUERY_ALL(query, read_edit, arena, *edits, count);
}

Status monitor_placements_add(Transaction *write, int64_t monitor, const Placement *placement) {
    return EXECUTE(write, "INSERT OR IGNORE INTO monitor_placements VALUES (?, ?, ?, ?, ?, ?)", INT(monitor),
                   TEXT(placement->document), INT(placement->revision), INT(placement->cluster),
                   INT(placement->previous), INT(placement->is_example));
}

Status monitor_placements_forget(Transaction *write, int64_t monitor, Str document) {
    return EXECUTE(write, "DELETE FROM monitor_placements WHERE monitor = ? AND document = ?", INT(monitor),
                   TEXT(document));
}

static Status read_placement(Query *row, Arena *arena, void *item) {
    Placement *placement = item;
    *placement = (Placement){query_str(row, 0),          query_int(row, 1), (int32_t)query_int(row, 2),
                             (int32_t)query_int(row, 3), query_int(row, 4), query_int(row, 5)};
    TRY(row->status);
    return str_copy(arena, placement->document, &placement->document);
}

Status monitor_placements_list(Transaction *read, int64_t monitor, int64_t which, Arena *arena,
                               Placement **placements, size_t *count) {
    Query query = QUERY(read,
                        "SELECT document, revision, cluster, previous, is_example, "
                        "(SELECT min(revision) FROM monitor_placements WHERE monitor = ?1 "
                        "AND document = p.document AND revision > p.revision) "
                        "FROM monitor_placements p WHERE monitor = ?1 "
                        "AND (?2 IN (?3, revision) OR (?2 = ?4 AND is_example)) ORDER BY rowid",
                        INT(monitor), INT(which), INT(PLACEMENTS_ALL), INT(PLACEMENTS_EXAMPLES));
    return QUERY_ALL(query, read_placement, arena, *placements, count);
}
