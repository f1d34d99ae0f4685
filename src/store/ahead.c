#include "ahead.h"

#include "batch.h"

/* False when there will be no more. */
static bool await_blocks(Ahead *ahead, size_t staged, Spool *written) {
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->ending && ahead->written.file_length == staged)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool more = !ahead->ending;
    *written = ahead->written;
    pthread_mutex_unlock(&ahead->lock);
    return more;
}

/* Each piece is committed, so the writer is never held while the reading is awaited. */
static Status stage_as_written(Ahead *ahead, Staging *staging) {
    for (Spool written; await_blocks(ahead, staging->offset, &written);) {
        /* Only changes_add() can say how much room the whole upload lacks. */
        if (database_require_room(staging->change.database, written.file_length - staging->offset) !=
            STATUS_OK)
            break;
        TRY(staging_open(staging));
        /* Another upload has made the corpus meanwhile, so this one may update its documents. */
        if (staging->change.corpus.documents)
            return change_commit(&staging->change);
        TRY(staging_add(staging, &written));
        TRY(change_commit(&staging->change));
    }
    return STATUS_OK;
}

static void *stage_ahead(void *argument) {
    Batch *batch = argument;
    Status status = stage_as_written(&batch->ahead, &batch->staging);
    if (status != STATUS_OK) {
        batch->ahead.error = *error_last();
        batch->ahead.error.status = status;
        transaction_end(&batch->staging.change.write);
    }
    return NULL;
}

void changes_add_ahead(Database *database, const char *corpus, Batch *batch, const atomic_bool *stopping) {
    Ahead *ahead = &batch->ahead;
    const Spool *spool = &batch->spool;
    if (spool->file_length == ahead->offered)
        return;
    /* Without the turn or a thread, changes_add() does it all. */
    if (!ahead->offered) {
        *ahead = (Ahead){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
        batch->staging.change = (Change){database, corpus, stopping};
        ahead->running = change_claim(&batch->staging.change, false) &&
                         pthread_create(&ahead->thread, NULL, stage_ahead, batch) == 0;
    }
    ahead->offered = spool->file_length;
    pthread_mutex_lock(&ahead->lock);
    ahead->written = (Spool){.has_file = true, .file = spool->file, .file_length = spool->file_length};
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

Status ahead_end(Ahead *ahead) {
    if (!ahead->running)
        return STATUS_OK;
    pthread_mutex_lock(&ahead->lock);
    ahead->ending = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    ahead->running = false;
    if (ahead->error.status != STATUS_OK)
        *error_last() = ahead->error;
    return ahead->error.status;
}
