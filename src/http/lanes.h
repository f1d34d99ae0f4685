/* The threads that run handlers. Each kind of request has its own, so none queues behind a slower kind. */
#pragma once

#include "exchange.h"

#include <pthread.h>

typedef enum {
    LANE_READ,
    LANE_WRITE,   /* these may queue for the database's one writer */
    LANE_BULK,    /* large bodies, whole lists and slow routes */
    LANE_CALL,    /* those of them that store nothing, and may compute for hours */
    LANE_RECHECK, /* the waiting room, all of which wakes at once */
    LANE_KINDS,
} LaneKind;

enum { LANE_THREADS = 8 };

/* Starts as zeros. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    ExchangeQueue queue;
    void (*handle)(Exchange *exchange);
    size_t queued, idle, thread_count, thread_limit;
    pthread_t threads[LANE_THREADS];
    bool gives_way, closing;
} Lane;

Status lanes_start(Lane lanes[LANE_KINDS], void (*handle)(Exchange *exchange));

/* The connection must be suspended. */
void lanes_submit(Lane lanes[LANE_KINDS], Exchange *exchange, bool is_recheck);

void lanes_stop(Lane lanes[LANE_KINDS]);
