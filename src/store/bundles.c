#include "kindred/store/bundles.h"

#include "connection.h"
#include "kindred/base/numbers.h"

/* Part of the stored format. Small enough to be checksummed and copied within the CPU's cache. */
enum { PIECE_BYTES = 256 << 10 };

static size_t array_bytes(const NamedArray *array) {
    return array->count * array_item_size(array->type);
}

static int64_t piece_checksum(const NamedArray *array, size_t start, Str piece) {
    uint64_t place = str_hash(str_from(array->name), (array->count << 3 | array->type) + start * 31);
    return (int64_t)(str_hash(piece, 0) ^ place);
}

static Str piece_at(const NamedArray *array, size_t start) {
    return (Str){(const char *)array->data + start, min_size(PIECE_BYTES, array_bytes(array) - start)};
}

static Status write_arrays(Transaction **write, const Run *run, const Bundle *bundle, StagedBundle *staged) {
    size_t written = 0;
    for (const NamedArray *array = bundle->arrays; array; array = array->next) {
        for (size_t start = 0; start == 0 || start < array_bytes(array); start += PIECE_BYTES) {
            if (written >= STEP_BYTES) {
                TRY(transaction_commit(write));
                TRY(run_check(run));
                TRY(transaction_stage(staged->database, write));
                written = 0;
            }
            Str piece = piece_at(array, start);
            TRY(EXECUTE(*write,
                        "INSERT INTO bundle_pieces (bundle, name, type, count, start, checksum, bytes) "
                        "VALUES (?, ?, ?, ?, ?, ?, ?)",
                        INT(staged->id), STRING(array->name), INT(array->type), INT(array->count), INT(start),
                        INT(piece_checksum(array, start, piece)), BLOB(piece.data, piece.length)));
            written += piece.length;
        }
    }
    return transaction_commit(write);
}

static Status begin_bundle(Database *database, StagedBundle *staged) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_stage(database, &write));
    TRY(EXECUTE(write, "INSERT INTO bundles (state) VALUES ('staged')"));
    int64_t id = sql_inserted_id(write);
    /* Committed by itself, since an id that is rolled back is given out again. */
    TRY(transaction_commit(&write));
    *staged = (StagedBundle){database, id};
    return STATUS_OK;
}

Status bundles_stage(Database *database, const Run *run, const Bundle *bundle, StagedBundle *staged) {
    size_t bytes = 0;
    for (const NamedArray *array = bundle->arrays; array; array = array->next)
        bytes += array_bytes(array);
    TRY(database_require_room(database, bytes));
    if (!staged->id)
        TRY(begin_bundle(database, staged));
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_stage(database, &write));
    return write_arrays(&write, run, bundle, staged);
}

Status bundles_publish(Transaction *write, const StagedBundle *staged) {
    return EXECUTE(write, "UPDATE bundles SET state = 'published' WHERE id = ?", INT(staged->id));
}

void bundles_abandon(StagedBundle *staged) {
    if (!staged->id)
        return;
    /* Should this fail too, the next start discards it. */
    Error cause = *error_last();
    (void)EXECUTE_ALONE(staged->database,
                        "UPDATE bundles SET state = 'discarded' WHERE id = ? AND state = 'staged'",
                        INT(staged->id));
    *error_last() = cause;
    staged->id = 0;
}

static Status fail_damaged(const char *name) {
    return FAIL(STATUS_DAMAGED, "damaged",
                "The stored array `%s` is damaged. Compute this result again, or restore a backup.", name);
}

/* Reads the array whose first piece is the query's row, and leaves the query on its last. */
static Status load_array(Query *pieces, Bundle *bundle) {
    NamedArray array = {.type = (ArrayType)query_int(pieces, 3), .count = (size_t)query_int(pieces, 4)};
    TRY(query_copy(pieces, 1, bundle->arena, &array.name));
    char *data = arena_alloc(bundle->arena, array.count, array_item_size(array.type));
    if (!data)
        return STATUS_NO_MEMORY;
    array.data = data;
    for (size_t start = 0; start == 0 || start < array_bytes(&array); start += PIECE_BYTES) {
        if (start > 0 && !query_next(pieces))
            return pieces->status != STATUS_OK ? pieces->status : fail_damaged(array.name);
        Str piece = piece_at(&array, start);
        TRY(sql_read_blob(pieces->transaction, "bundle_pieces", "bytes", query_int(pieces, 0), data + start,
                          piece.length));
        if (query_int(pieces, 2) != piece_checksum(&array, start, piece))
            return fail_damaged(array.name);
    }
    return bundle_put(bundle, array.name, array.type, data, array.count);
}

Status bundles_load(Transaction *read, int64_t id, const char *prefix, Bundle *bundle) {
    SCOPED(query_end)
    Query pieces =
        QUERY(read,
              "SELECT id, name, checksum, type, count FROM bundle_pieces "
              "WHERE bundle = ?1 AND name >= ?2 AND name < ?2 || char(1114111) ORDER BY name, start",
              INT(id), STRING(prefix));
    while (query_next(&pieces))
        TRY(load_array(&pieces, bundle));
    return pieces.status;
}

Status bundles_sweep(Database *database, bool *more) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t id;
    TRY(transaction_stage(database, &write));
    TRY(query_single(
        QUERY(write, "SELECT id FROM bundles WHERE state <> 'published' AND state = 'discarded'"), &id));
    *more = id != 0;
    if (!*more)
        return STATUS_OK;
    TRY(EXECUTE(
        write,
        "DELETE FROM bundle_pieces WHERE id IN (SELECT id FROM bundle_pieces WHERE bundle = ? LIMIT ?)",
        INT(id), INT(STEP_BYTES / PIECE_BYTES)));
    if (sql_changes(write) < STEP_BYTES / PIECE_BYTES) {
        TRY(EXECUTE(write, "DELETE FROM bundles WHERE id = ?", INT(id)));
        atomic_store(&database->scrub_due, true);
    }
    return transaction_commit(&write);
}
