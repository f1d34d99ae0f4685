/* A loop lives on its caller's stack and in the pool's list. The caller works through its chunks while idle
 * pool threads join in. A caller left waiting for them helps with loops nested in its own, and only those,
 * so a short job is never stuck behind a long one's chunk. */
#include "kindred/base/parallel.h"

#include "kindred/base/clock.h"
#include "kindred/base/numbers.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Linux gives a thread that is this much nicer about a third of the weight. */
enum { ADDED_NICENESS = 5 };

/* Iterative fits start a loop every few microseconds, sooner than a sleeping thread wakes. */
static const double SPIN_SECONDS = 50e-6;

typedef struct Loop {
    const Run *run;
    ChunkFunction function;
    void *context;
    size_t count, chunk_size, chunks;
    atomic_size_t next_chunk;
    const struct Loop *parent;
    /* Guarded by the pool's lock. */
    struct Loop *next;
    size_t joined, helping;
    size_t failed_chunk;
    Error error;
} Loop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    Loop *loops;
    bool stopping;
    size_t threads, started;
    pthread_t helpers[];
};

static _Thread_local const Loop *current_loop;

/* Returns the status of the chunk left in `index`. A failure stops the others from starting more. */
static Status work_through(Loop *loop, size_t worker, size_t *index) {
    const Loop *outer = current_loop;
    current_loop = loop;
    Status status = STATUS_OK;
    while (status == STATUS_OK && (*index = atomic_fetch_add(&loop->next_chunk, 1)) < loop->chunks) {
        size_t begin = *index * loop->chunk_size;
        Chunk chunk = {begin, min_size(begin + loop->chunk_size, loop->count), *index, worker};
        status = run_check(loop->run);
        if (status == STATUS_OK)
            status = loop->function(loop->context, chunk);
    }
    if (status != STATUS_OK)
        atomic_store(&loop->next_chunk, loop->chunks);
    current_loop = outer;
    return status;
}

static void announce(Pool *pool) {
    atomic_fetch_add(&pool->changes, 1);
    pthread_cond_broadcast(&pool->changed);
}

/* This and the next three are entered and left with the lock held. */
static void take_part(Pool *pool, Loop *loop) {
    size_t worker = loop->joined++, index;
    loop->helping++;
    pthread_mutex_unlock(&pool->lock);
    Status status = work_through(loop, worker, &index);
    pthread_mutex_lock(&pool->lock);
    if (status != STATUS_OK && index < loop->failed_chunk) {
        loop->failed_chunk = index;
        loop->error = *error_last();
        loop->error.status = status;
    }
    if (--loop->helping == 0 && worker > 0)
        announce(pool);
}

static void wait_for_change(Pool *pool) {
    unsigned seen = atomic_load(&pool->changes);
    pthread_mutex_unlock(&pool->lock);
    double until = clock_seconds() + SPIN_SECONDS;
    while (atomic_load(&pool->changes) == seen && clock_seconds() < until) {
    }
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(&pool->changes) == seen)
        pthread_cond_wait(&pool->changed, &pool->lock);
}

/* The newest open loop inside `within`, or anywhere if that is NULL. */
static Loop *find_work(const Pool *pool, const Loop *within) {
    for (Loop *loop = pool->loops; loop; loop = loop->next) {
        const Loop *ancestor = loop->parent;
        while (ancestor && ancestor != within)
            ancestor = ancestor->parent;
        if (ancestor == within && loop->joined < pool->threads &&
            atomic_load(&loop->next_chunk) < loop->chunks)
            return loop;
    }
    return NULL;
}

static void help_or_wait(Pool *pool, const Loop *within) {
    Loop *loop = find_work(pool, within);
    if (loop)
        take_part(pool, loop);
    else
        wait_for_change(pool);
}

static void *helper_main(void *argument) {
    Pool *pool = argument;
    thread_lower_priority();
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping)
        help_or_wait(pool, NULL);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static Status share(Pool *pool, Loop *loop) {
    pthread_mutex_lock(&pool->lock);
    loop->next = pool->loops;
    pool->loops = loop;
    announce(pool);
    take_part(pool, loop);
    while (loop->helping)
        help_or_wait(pool, loop);
    Loop **link = &pool->loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    pthread_mutex_unlock(&pool->lock);
    if (loop->error.status != STATUS_OK)
        *error_last() = loop->error;
    return loop->error.status;
}

Status parallel_for(const Run *run, size_t count, size_t chunk_size, ChunkFunction function, void *context) {
    Loop loop = {.run = run,
                 .function = function,
                 .context = context,
                 .count = count,
                 .chunk_size = chunk_size,
                 .chunks = chunk_count(count, chunk_size),
                 .parent = current_loop,
                 .failed_chunk = SIZE_MAX};
    size_t index;
    return run_threads(run) > 1 && loop.chunks > 1 ? share(run->pool, &loop) : work_through(&loop, 0, &index);
}

size_t run_threads(const Run *run) {
    return run->pool ? run->pool->threads : 1;
}

Status pool_create(size_t threads, Pool **created) {
    Pool *pool = calloc(1, sizeof *pool + threads * sizeof(pthread_t));
    if (!pool)
        return FAIL_NO_MEMORY();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->threads = threads;
    for (; pool->started + 1 < threads; pool->started++)
        if (pthread_create(&pool->helpers[pool->started], NULL, helper_main, pool) != 0) {
            pool_destroy(pool);
            return FAIL(STATUS_NO_MEMORY, "out_of_threads", "Could not start %zu compute threads.", threads);
        }
    *created = pool;
    return STATUS_OK;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void thread_lower_priority(void) {
    /* On Linux, niceness belongs to the thread. */
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + ADDED_NICENESS);
}
