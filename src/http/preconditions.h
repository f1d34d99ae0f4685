#pragma once

#include "exchange.h"

#include <pthread.h>

/* Whether it has If-Match or If-None-Match. */
bool exchange_is_conditional(const Exchange *exchange);

/* These two go by the exchange's own reply. */
bool exchange_is_unmodified(const Exchange *exchange);
Status preconditions_check_read(const Exchange *exchange);

/* Goes by what a GET of the URL would answer. Hold the write lock from before it until after the change. */
Status preconditions_check_write(const Exchange *exchange);

/* write_locks.c: writes under one corpus, model, monitor or job share a lock, and a conditional one has it
 * alone. */
enum { WRITE_LOCKS = 1024 };
void write_locks_init(pthread_rwlock_t locks[WRITE_LOCKS]);
pthread_rwlock_t *write_lock_take(const Exchange *exchange); /* NULL unless it is such a write */
void write_lock_release(pthread_rwlock_t **lock);
