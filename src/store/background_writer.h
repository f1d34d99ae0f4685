/* A thread that stages a large batch while its later documents are still being read. */
#pragma once

#include "staging.h"

/* Starts as {0}. */
typedef struct {
    size_t offered; /* bytes of the spool's file */
    bool running;
    pthread_t thread;
    Error error; /* the thread's */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Spool written; /* the part of the spool that is in its file, which no longer changes */
    bool ending;
} BackgroundWriter;

/* Waits for the thread, if there is one, and returns its failure. The Staging is then the caller's. */
Status background_writer_end(BackgroundWriter *background);
