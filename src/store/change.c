#include "change.h"

#include "kindred/base/clock.h"

static bool is_claimed(const Database *database, const char *name) {
    const CorpusClaim *claim = database->claims;
    while (claim && strcmp(claim->name, name) != 0)
        claim = claim->next;
    return claim;
}

bool change_claim(Change *change, bool wait) {
    Database *database = change->database;
    pthread_mutex_lock(&database->lock);
    while (wait && is_claimed(database, change->name))
        pthread_cond_wait(&database->released, &database->lock);
    if (!is_claimed(database, change->name)) {
        change->claim = (CorpusClaim){change->name, database->claims};
        database->claims = &change->claim;
    }
    pthread_mutex_unlock(&database->lock);
    return change->claim.name;
}

void change_end(Change *change) {
    Database *database = change->database;
    transaction_end(&change->write);
    arena_free(&change->arena);
    if (!change->claim.name)
        return;
    pthread_mutex_lock(&database->lock);
    CorpusClaim **link = &database->claims;
    while (*link != &change->claim)
        link = &(*link)->next;
    *link = change->claim.next;
    pthread_cond_broadcast(&database->released);
    pthread_mutex_unlock(&database->lock);
}

static Status reload(Change *change, int64_t id) {
    return corpora_get(change->write, id, &change->arena, &change->corpus);
}

Status change_begin(Change *change, bool create) {
    TRY(transaction_write(change->database, &change->write));
    int64_t id, staging;
    TRY(query_single(QUERY(change->write, "SELECT id FROM corpora WHERE name = ? AND (visible OR ?)",
                           STRING(change->name), INT(create)),
                     &id));
    if (!id && !create)
        return corpora_find(change->write, change->name, &change->arena, &change->corpus);
    if (!id) {
        TRY(EXECUTE(change->write,
                    "INSERT INTO corpora (name, visible, created_at, updated_at) VALUES (?1, 0, ?2, ?2)",
                    STRING(change->name), INT(clock_now())));
        id = sql_inserted_id(change->write);
    }
    TRY(reload(change, id));
    TRY(query_single(QUERY(change->write, "SELECT staging FROM corpora WHERE id = ?", INT(id)), &staging));
    if (staging)
        TRY(change_undo_staging(change));
    if (!change->corpus.purging)
        return STATUS_OK;
    TRY(change_purge(change));
    return reload(change, id);
}

static Status tidy_and_commit(Change *change) {
    if (change_needs_purge(change)) {
        TRY(reload(change, change->corpus.id));
        TRY(change_purge(change));
        TRY(change_compact_index(change));
    }
    return change_commit(change);
}

Status change_finish(Change *change) {
    Status status = tidy_and_commit(change);
    if (change_needs_purge(change))
        atomic_store(&change->database->scrub_due, true);
    /* Once it is published, what is left undone falls to changes_recover(). */
    return change->durable ? STATUS_OK : status;
}

Status change_each_free(Database *database, const char *sql, int64_t number, const atomic_bool *stopping,
                        Status (*act)(Change *, void *context), void *context) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer names = {0};
    {
        SCOPED(transaction_end) Transaction *read = NULL;
        TRY(transaction_read(database, &read));
        SCOPED(query_end) Query query = QUERY(read, sql, INT(number));
        for (const char *name; query_next(&query);) {
            TRY(query_copy(&query, 0, &arena, &name));
            BUFFER_PUSH(&names, const char *, name);
        }
        TRY(query.status);
    }
    Status status = buffer_status(&names);
    for (size_t i = 0; i < BUFFER_COUNT(&names, const char *); i++) {
        SCOPED(change_end) Change change = {database, BUFFER_ITEMS(&names, const char *)[i], stopping};
        Status acted = change_claim(&change, false) ? act(&change, context) : STATUS_OK;
        if (acted != STATUS_OK && acted != STATUS_NOT_FOUND)
            status = acted;
    }
    return status;
}
