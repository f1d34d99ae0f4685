/* Writers are served in order of arrival, which a plain mutex does not promise. */
#include "connection.h"
#include "kindred/base/mutex.h"

void writer_await_turn(Database *database) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&database->lock);
    uint64_t ticket = database->next_ticket++;
    while (database->serving != ticket)
        pthread_cond_wait(&database->released, &database->lock);
}

void writer_pass_turn(Database *database) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&database->lock);
    database->serving++;
    pthread_cond_broadcast(&database->released);
}
