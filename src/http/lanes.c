#include "lanes.h"

#include "kindred/base/parallel.h"

/* Few, so that a change which wakes every long poll does not crowd out other requests. */
enum { RECHECK_THREADS = 2 };

static void *serve(void *context) {
    Lane *lane = context;
    if (lane->gives_way)
        thread_lower_priority();
    pthread_mutex_lock(&lane->lock);
    while (lane->queued || !lane->closing) {
        if (!lane->queued) {
            lane->idle++;
            pthread_cond_wait(&lane->filled, &lane->lock);
            lane->idle--;
            continue;
        }
        Exchange *exchange = TAILQ_FIRST(&lane->queue);
        TAILQ_REMOVE(&lane->queue, exchange, queue);
        lane->queued--;
        pthread_mutex_unlock(&lane->lock);
        lane->handle(exchange);
        pthread_mutex_lock(&lane->lock);
    }
    pthread_mutex_unlock(&lane->lock);
    return NULL;
}

static bool add_thread(Lane *lane) {
    if (lane->thread_count == lane->thread_limit ||
        pthread_create(&lane->threads[lane->thread_count], NULL, serve, lane) != 0)
        return false;
    lane->thread_count++;
    return true;
}

Status lanes_start(Lane lanes[LANE_KINDS], void (*handle)(Exchange *exchange)) {
    for (LaneKind kind = 0; kind < LANE_KINDS; kind++) {
        Lane *lane = &lanes[kind];
        pthread_mutex_init(&lane->lock, NULL);
        pthread_cond_init(&lane->filled, NULL);
        TAILQ_INIT(&lane->queue);
        lane->handle = handle;
        lane->thread_limit = kind == LANE_RECHECK ? RECHECK_THREADS : LANE_THREADS;
        lane->gives_way = kind == LANE_BULK || kind == LANE_CALL;
        if (!add_thread(lane))
            return FAIL_NO_MEMORY();
    }
    return STATUS_OK;
}

static LaneKind lane_for(const Exchange *exchange, bool is_recheck) {
    if (exchange->route->flags & ROUTE_SLOW || exchange->body.has_file ||
        exchange->common.format != LISTING_JSON ||
        (exchange->route->is_slow && exchange->route->is_slow(&exchange->request)))
        return exchange->route->flags & ROUTE_STORES_NOTHING ? LANE_CALL : LANE_BULK;
    return is_recheck ? LANE_RECHECK : exchange->is_read ? LANE_READ : LANE_WRITE;
}

void lanes_submit(Lane lanes[LANE_KINDS], Exchange *exchange, bool is_recheck) {
    Lane *lane = &lanes[lane_for(exchange, is_recheck)];
    pthread_mutex_lock(&lane->lock);
    TAILQ_INSERT_TAIL(&lane->queue, exchange, queue);
    if (++lane->queued > lane->idle)
        add_thread(lane);
    pthread_mutex_unlock(&lane->lock);
    pthread_cond_signal(&lane->filled);
}

void lanes_stop(Lane lanes[LANE_KINDS]) {
    for (Lane *lane = lanes; lane < lanes + LANE_KINDS && lane->thread_count; lane++) {
        pthread_mutex_lock(&lane->lock);
        lane->closing = true;
        pthread_mutex_unlock(&lane->lock);
        pthread_cond_broadcast(&lane->filled);
        for (size_t i = 0; i < lane->thread_count; i++)
            pthread_join(lane->threads[i], NULL);
    }
}
