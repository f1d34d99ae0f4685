/* Judges a corpus while it is being fitted. It goes from the newest document back, and reads go forward, so
 * the two meet and little is judged twice. */
#include "kindred/corpus/sentiments.h"

#include <sched.h>
#include <stdatomic.h>

/* Each step has a transaction of its own, so that a thread that seldom runs keeps none open for long. More
 * steps would push other things out of the cache, for a read that may never come. */
enum { STEP = 8192, MOST_STEPS = 256, PAUSE_MILLISECONDS = 1000 };

void sentiments_expect(Service *service, const Corpus *corpus) {
    if (corpus->with_text < STEP)
        return;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->lock);
    service->corpus_to_judge = corpus->id;
    pthread_cond_broadcast(&service->woken);
}

/* Of the sequence numbers up to `*last`, which it moves back. */
static Status judge_step(Service *service, int64_t corpus_id, int64_t *last) {
    SCOPED(snapshot_close) Snapshot at = {0};
    int64_t sequences[STEP];
    Sentiment sentiments[STEP];
    Run alone = service_run(service);
    alone.pool = NULL;
    TRY(snapshot_open(service, corpus_id, &at));
    *last = *last < at.corpus.sequence ? *last : at.corpus.sequence;
    size_t count = *last < STEP ? (size_t)*last : STEP;
    *last -= (int64_t)count;
    for (size_t i = 0; i < count; i++)
        sequences[i] = *last + 1 + (int64_t)i;
    return sentiments_obtain(&alone, &at, (SequenceList){sequences, count}, sentiments);
}

void *sentiments_ahead_main(void *argument) {
    Service *service = argument;
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
    while (!service->stopping &&
           (service->corpus_to_judge || background_pause(service, PAUSE_MILLISECONDS))) {
        int64_t corpus_id = atomic_exchange(&service->corpus_to_judge, 0), last = INT64_MAX;
        /* A failure is left for a read to meet and report. */
        for (size_t step = 0; corpus_id && last && step < MOST_STEPS && !service->stopping; step++)
            if (judge_step(service, corpus_id, &last) != STATUS_OK)
                break;
    }
    return NULL;
}
