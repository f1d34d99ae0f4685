#include "kindred/store/dump_file.h"

#include "connection.h"
#include "kindred/base/caller.h"
#include "kindred/base/embedded.h"

/* ?1 is the row, ?2 its place in the list, and ?3 to ?6 are the owner's members. */
#define KEY(name) "?1 ->> '" name "', "
#define LAST(name) "?1 ->> '" name "')"

static const char *const inserts[] = {
    [DUMP_CORPORA] =
        "INSERT INTO corpora VALUES (" KEY("name") KEY("documents") KEY("created_at") KEY("updated_at") "?1)",
    [DUMP_DOCUMENTS] = "INSERT INTO documents VALUES (?3, " KEY("id") KEY("text") KEY("timestamp") KEY(
        "fields") KEY("counts") KEY("vector") KEY("$.derived.sentiment") LAST("$.derived.sentiment_score"),
    [DUMP_MODELS] = "INSERT INTO models VALUES (" KEY("id") KEY("corpus") KEY("algorithm") KEY("k")
        KEY("created_at") "?1)",
    [DUMP_MONITORS] =
        "INSERT INTO monitors VALUES (" KEY("name") KEY("corpus") KEY("as_of") KEY("created_at") "?1)",
    [DUMP_CLUSTERS] =
        "INSERT INTO clusters VALUES (?4, ?5, " KEY("id") KEY("label") KEY("size") KEY("state") "?1)",
    [DUMP_ASSIGNMENTS] = "INSERT INTO assignments VALUES (?4, ?5, ?3, " KEY("id") KEY("cluster") KEY("score")
        KEY("reason") LAST("weights"),
    [DUMP_TERMS] = "INSERT INTO terms VALUES (?4, ?5, ?6, ?2, " KEY("term") KEY("stem") LAST("weight"),
    [DUMP_EVENTS] = "INSERT INTO events VALUES (?5, " KEY("id") KEY("type") KEY("cluster") KEY("label")
        KEY("$.related[0]") KEY("time") KEY("count") KEY("expected") KEY("period") KEY("detected_at")
            LAST("watch"),
    [DUMP_THEMES] = "INSERT INTO themes VALUES (?5, " KEY("label") KEY("examples") LAST("keywords"),
    [DUMP_EDITS] = "INSERT INTO edits VALUES (?5, " KEY("id") KEY("type") KEY("cluster") KEY("label")
        KEY("related") KEY("count") LAST("created_at"),
};

Status dump_file_create(const char *path, Transaction **file) {
    TRY(connection_open_file(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, file));
    TRY(connection_script(*file, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN"));
    TRY(connection_script(*file, embedded_find("src/store/dump_schema.sql").data));
    return connection_script(*file, "CREATE UNIQUE INDEX documents_by_id ON documents (corpus, id)");
}

Status dump_file_finish(Transaction *file) {
    return connection_script(file, "COMMIT");
}

void dump_file_close(Transaction **file) {
    connection_close(*file);
    *file = NULL;
}

typedef struct {
    Transaction *file;
    DumpTable table;
    const DumpOwner *owner;
    Buffer line;
    size_t place;
} Inserting;

/* SQLite's functions take a NUL for the end of a text. */
static void replace_nuls(Buffer *json) {
    for (char *at = json->data, *end = at + json->length;
         at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2)
        if (at[1] == 'u' && memcmp(at + 2, "0000", 4) == 0)
            memcpy(at + 2, "fffd", 4);
}

static Status insert_lines(void *context, Str piece) {
    Inserting *inserting = context;
    const DumpOwner *owner = inserting->owner;
    TRY(caller_check());
    for (const char *end; piece.length && (end = memchr(piece.data, '\n', piece.length));) {
        size_t length = (size_t)(end - piece.data);
        buffer_append(&inserting->line, piece.data, length);
        TRY(buffer_status(&inserting->line));
        replace_nuls(&inserting->line);
        TRY(EXECUTE(inserting->file, inserts[inserting->table], TEXT(buffer_str(&inserting->line)),
                    INT(++inserting->place), TEXT(owner->corpus), TEXT(owner->model), TEXT(owner->monitor),
                    TEXT(owner->cluster)));
        inserting->line.length = 0;
        piece = (Str){end + 1, piece.length - length - 1};
    }
    buffer_append_str(&inserting->line, piece);
    return buffer_status(&inserting->line);
}

Status dump_file_add(Transaction *file, DumpTable table, const DumpOwner *owner, const Spool *rows) {
    Inserting inserting = {file, table, owner};
    Status status = spool_read(rows, insert_lines, &inserting);
    buffer_free(&inserting.line);
    return status;
}

static Status read_owner(Query *row, Arena *arena, void *item) {
    DumpOwner *owner = item;
    *owner = (DumpOwner){0};
    TRY(str_copy(arena, query_str(row, 0), &owner->corpus));
    TRY(str_copy(arena, query_str(row, 1), &owner->model));
    return str_copy(arena, query_str(row, 2), &owner->monitor);
}

Status dump_file_owners(Transaction *file, Arena *arena, DumpOwner **owners, size_t *count) {
    Query query = QUERY(file, "SELECT name, NULL, NULL FROM corpora UNION ALL "
                              "SELECT corpus, id, NULL FROM models UNION ALL "
                              "SELECT corpus, NULL, name FROM monitors");
    return QUERY_ALL(query, read_owner, arena, *owners, count);
}
