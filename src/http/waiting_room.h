/* Where long polls wait, suspended, until something changes, their time is up or their client leaves. One
 * thread watches them all. */
#pragma once

#include "lanes.h"

/* Starts as zeros. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t woken;
    pthread_t thread;
    Lane *lanes; /* NULL until started */
    ExchangeQueue waiting;
    _Atomic uint64_t changes;
    atomic_size_t count;
    double next_look; /* when the thread will wake by itself */
    bool closing;
} WaitingRoom;

Status waiting_room_start(WaitingRoom *room, Lane lanes[LANE_KINDS]);

/* The connection must be suspended, and have a reply to fall back on. */
void waiting_room_enter(WaitingRoom *room, Exchange *exchange);

/* The service's change hook. */
void waiting_room_notify(void *room);

/* Answers all who wait, and from then on all who enter. */
void waiting_room_stop(WaitingRoom *room);
