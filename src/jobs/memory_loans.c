/* Memory that work within a request borrows from the jobs' limit. */
#include "queue.h"

Status jobs_borrow_memory(JobQueue *queue, size_t bytes, MemoryLoan *loan) {
    TRY(jobs_check_memory(bytes, queue->setup.memory_limit));
    if (queue_is_small(queue, bytes))
        return STATUS_OK;
    pthread_mutex_lock(&queue->lock);
    bool fits = queue_count(queue).memory + bytes <= queue->setup.memory_limit;
    queue->lent += fits ? bytes : 0;
    pthread_mutex_unlock(&queue->lock);
    if (!fits)
        return FAIL(
            STATUS_BUSY, "memory_busy",
            "This call needs about %.0f MB, and other work holds too much of max-job-memory-bytes. Try "
            "again later, or upload a corpus, whose jobs wait for room.",
            (double)bytes / 1e6);
    *loan = (MemoryLoan){queue, bytes};
    return STATUS_OK;
}

void jobs_return_memory(MemoryLoan *loan) {
    if (!loan->queue)
        return;
    pthread_mutex_lock(&loan->queue->lock);
    loan->queue->lent -= loan->bytes;
    pthread_cond_broadcast(&loan->queue->changed);
    pthread_mutex_unlock(&loan->queue->lock);
    *loan = (MemoryLoan){0};
}
