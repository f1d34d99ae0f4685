/* Keeps a conditional write's target as it was checked until the write is done. */
#include "server_state.h"

void write_locks_init(pthread_rwlock_t locks[WRITE_LOCKS]) {
    pthread_rwlockattr_t kind;
    pthread_rwlockattr_init(&kind);
    pthread_rwlockattr_setkind_np(&kind, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    for (size_t i = 0; i < WRITE_LOCKS; i++)
        pthread_rwlock_init(&locks[i], &kind);
}

pthread_rwlock_t *write_lock_take(const Exchange *exchange) {
    Str owner = exchange->request.path[0];
    if (exchange->is_read || exchange->route->flags & ROUTE_STORES_NOTHING || !owner.data)
        return NULL;
    pthread_rwlock_t *lock = &exchange->server->write_locks[str_hash(owner, 0) % WRITE_LOCKS];
    (exchange_is_conditional(exchange) ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(lock);
    return lock;
}

void write_lock_release(pthread_rwlock_t **lock) {
    if (*lock)
        pthread_rwlock_unlock(*lock);
}
