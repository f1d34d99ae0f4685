#include "waiting_room.h"

#include "connections.h"
#include "kindred/base/clock.h"

#include <math.h>
#include <unistd.h>

/* Changes that come faster than this share one round of rechecks. */
enum { ROUND_MICROSECONDS = 2000 };

/* Hands to a lane each poll that has timed out, lost its client or missed a change, and brings `next_look`
 * forward to the first deadline of the rest. */
static bool wake_due_polls(WaitingRoom *room, double now, bool checks_clients) {
    size_t before = room->count;
    for (Exchange *exchange = TAILQ_FIRST(&room->waiting), *next; exchange; exchange = next) {
        next = TAILQ_NEXT(exchange, queue);
        /* libmicrohttpd does not watch a suspended connection. */
        if (room->closing || (checks_clients && client_has_left(exchange->connection)))
            exchange->wait_until = now;
        if (exchange->wait_until > now && exchange->changes_seen == room->changes) {
            room->next_look = fmin(room->next_look, exchange->wait_until);
            continue;
        }
        TAILQ_REMOVE(&room->waiting, exchange, queue);
        room->count--;
        lanes_submit(room->lanes, exchange, true);
    }
    return room->count < before;
}

static void *watch(void *context) {
    WaitingRoom *room = context;
    pthread_mutex_lock(&room->lock);
    for (double clients_due = 0; !room->closing || room->count;) {
        double now = clock_seconds();
        bool checks_clients = now >= clients_due;
        room->next_look = clients_due = checks_clients ? now + 1 : clients_due;
        if (wake_due_polls(room, now, checks_clients)) {
            pthread_mutex_unlock(&room->lock);
            usleep(ROUND_MICROSECONDS);
            pthread_mutex_lock(&room->lock);
            continue;
        }
        struct timespec until = {(time_t)room->next_look, (long)(fmod(room->next_look, 1) * 1e9)};
        pthread_cond_clockwait(&room->woken, &room->lock, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&room->lock);
    return NULL;
}

Status waiting_room_start(WaitingRoom *room, Lane lanes[LANE_KINDS]) {
    pthread_cond_init(&room->woken, NULL);
    pthread_mutex_init(&room->lock, NULL);
    TAILQ_INIT(&room->waiting);
    room->lanes = lanes;
    if (pthread_create(&room->thread, NULL, watch, room) == 0)
        return STATUS_OK;
    room->lanes = NULL;
    return FAIL_NO_MEMORY();
}

void waiting_room_enter(WaitingRoom *room, Exchange *exchange) {
    pthread_mutex_lock(&room->lock);
    bool closing = room->closing;
    if (!closing) {
        TAILQ_INSERT_TAIL(&room->waiting, exchange, queue);
        room->count++;
        if (exchange->changes_seen != room->changes || exchange->wait_until < room->next_look)
            pthread_cond_signal(&room->woken);
    }
    pthread_mutex_unlock(&room->lock);
    if (closing)
        MHD_resume_connection(exchange->connection);
}

void waiting_room_notify(void *context) {
    WaitingRoom *room = context;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&room->lock);
    room->changes++;
    if (room->count)
        pthread_cond_signal(&room->woken);
}

void waiting_room_stop(WaitingRoom *room) {
    if (!room->lanes)
        return;
    pthread_mutex_lock(&room->lock);
    room->closing = true;
    pthread_mutex_unlock(&room->lock);
    pthread_cond_signal(&room->woken);
    pthread_join(room->thread, NULL);
}
