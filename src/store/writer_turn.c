/* Writers are served in order of arrival, which a plain mutex does not promise. */
#include "connection.h"

void writer_await_turn(Database *database) {
    pthread_mutex_lock(&database->lock);
    uint64_t ticket = database->next_ticket++;
    while (database->serving != ticket)
        pthread_cond_wait(&database->released, &database->lock);
    pthread_mutex_unlock(&database->lock);
}

void writer_pass_turn(Database *database) {
    pthread_mutex_lock(&database->lock);
    database->serving++;
    pthread_cond_broadcast(&database->released);
    pthread_mutex_unlock(&database->lock);
}
