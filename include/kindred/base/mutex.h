/* A lock held to the end of a scope: SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&lock); */
#pragma once

#include <pthread.h>

static inline pthread_mutex_t *mutex_enter(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_leave(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}
