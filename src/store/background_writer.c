#include "background_writer.h"

#include "batch.h"
#include "kindred/base/mutex.h"

/* False when there will be no more. */
static bool await_blocks(BackgroundWriter *background, size_t staged, Spool *written) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&background->lock);
    while (!background->ending && background->written.file_length == staged)
        pthread_cond_wait(&background->changed, &background->lock);
    bool more = !background->ending;
    *written = background->written;
    return more;
}

/* Each piece is committed, so the database's writer is free while this thread waits for more. */
static Status stage_as_written(BackgroundWriter *background, Staging *staging) {
    for (Spool written; await_blocks(background, staging->offset, &written);) {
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

static void *stage_in_background(void *argument) {
    Batch *batch = argument;
    Status status = stage_as_written(&batch->background, &batch->staging);
    if (status != STATUS_OK) {
        batch->background.error = *error_last();
        batch->background.error.status = status;
        transaction_end(&batch->staging.change.write);
    }
    return NULL;
}

void changes_add_in_background(Database *database, const char *corpus, Batch *batch,
                               const atomic_bool *stopping) {
    BackgroundWriter *background = &batch->background;
    const Spool *spool = &batch->spool;
    if (spool->file_length == background->offered)
        return;
    /* Without the turn or a thread, changes_add() does it all. */
    if (!background->offered) {
        *background =
            (BackgroundWriter){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
        batch->staging.change = (Change){database, corpus, stopping};
        background->running = change_claim(&batch->staging.change, false) &&
                              pthread_create(&background->thread, NULL, stage_in_background, batch) == 0;
    }
    background->offered = spool->file_length;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&background->lock);
    background->written = (Spool){.has_file = true, .file = spool->file, .file_length = spool->file_length};
    pthread_cond_signal(&background->changed);
}

Status background_writer_end(BackgroundWriter *background) {
    if (!background->running)
        return STATUS_OK;
    pthread_mutex_lock(&background->lock);
    background->ending = true;
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
    pthread_join(background->thread, NULL);
    background->running = false;
    if (background->error.status != STATUS_OK)
        *error_last() = background->error;
    return background->error.status;
}
