#include "schedule.h"

#include "kindred/base/clock.h"
#include "kindred/base/log.h"

#include <math.h>

/* Many events at once are a storm, and so are many messages within a span. */
enum {
    MOST_SINGLY = 5,
    STORM_MESSAGES = 15,
    STORM_SPAN = 5 * MINUTE,
    STORM_PAUSE = 20 * SECOND,
    MOST_IN_DIGEST = 100
};

/* The attempts last for over three days. */
enum { LEAST_WAIT = SECOND, MOST_WAIT = 5 * MINUTE, MOST_WAIT_ASKED = HOUR, MOST_ATTEMPTS = 1000 };

enum { HTTP_GONE = 410 };

/* Or else notes when it will be. */
static bool is_time(int64_t time, Agenda *agenda) {
    int64_t now = clock_now();
    /* Further ahead than any wait, it shows that the clock has been set back. */
    if (time <= now || time - now > MOST_WAIT_ASKED)
        return true;
    agenda->next = time < agenda->next ? time : agenda->next;
    return false;
}

static int64_t events_to_send(const Backlog *backlog, Agenda *agenda) {
    bool throttled = backlog->recent >= STORM_MESSAGES;
    if (throttled && !is_time(backlog->latest_at + STORM_PAUSE, agenda))
        return 0;
    if (!throttled && backlog->queued <= MOST_SINGLY)
        return 1;
    return backlog->queued < MOST_IN_DIGEST ? backlog->queued : MOST_IN_DIGEST;
}

/* It is synced before it is sent, so that its events never go out under another id. */
static Status add_delivery(Service *service, int64_t webhook, int64_t event_count) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    TRY(deliveries_add(write, webhook, event_count, &(int64_t){0}));
    return transaction_commit(&write);
}

Status schedule_due(Service *service, Arena *arena, Agenda *agenda) {
    SCOPED(transaction_end) Transaction *read = NULL;
    Backlog *backlogs;
    size_t backlog_count, pending;
    *agenda = (Agenda){.next = INT64_MAX};
    TRY(transaction_read(service->database, &read));
    TRY(backlogs_list(read, STORM_SPAN, arena, &backlogs, &backlog_count));
    transaction_end(&read);
    for (const Backlog *backlog = backlogs; backlog < backlogs + backlog_count; backlog++) {
        int64_t event_count = events_to_send(backlog, agenda);
        Status status = event_count ? add_delivery(service, backlog->webhook, event_count) : STATUS_OK;
        /* A conflict is a webhook that has just been removed. */
        TRY(status == STATUS_CONFLICT ? STATUS_OK : status);
    }
    TRY(transaction_read(service->database, &read));
    TRY(deliveries_list_pending(read, arena, &agenda->due, &pending));
    for (size_t i = 0; i < pending; i++)
        if (is_time(agenda->due[i].due_at, agenda))
            agenda->due[agenda->count++] = agenda->due[i];
    return STATUS_OK;
}

/* About half the time that it has been failing, so the waits grow exponentially, and no restart lengthens
 * them. The jitter keeps deliveries that failed together apart. */
static int64_t wait_after(const Delivery *delivery, int64_t asked) {
    double jitter =
        (double)(str_hash(str_from(delivery->message), (uint64_t)delivery->attempts) % 200) / 1000;
    double wait =
        fmin(fmax((double)(delivery->attempted_at - delivery->created_at) / 2, LEAST_WAIT), MOST_WAIT);
    return (int64_t)fmin(fmax(wait * (1 - jitter), (double)asked), MOST_WAIT_ASKED);
}

Status schedule_record(Service *service, Delivery delivery, const Outcome *outcome) {
    SCOPED(transaction_end) Transaction *write = NULL;
    bool is_test = !delivery.event_count, gone = outcome->status == HTTP_GONE && !is_test;
    delivery.attempts++;
    delivery.attempted_at = clock_now();
    delivery.status = outcome->status;
    delivery.error = *outcome->error ? outcome->error : NULL;
    delivery.due_at = delivery.attempted_at + wait_after(&delivery, outcome->retry_after);
    delivery.state = !delivery.error                                         ? DELIVERY_DELIVERED
                     : is_test || gone || delivery.attempts >= MOST_ATTEMPTS ? DELIVERY_FAILED
                                                                             : DELIVERY_PENDING;
    TRY(transaction_stage(service->database, &write));
    TRY(deliveries_update(write, &delivery));
    if (gone)
        TRY(webhooks_disable(write, delivery.webhook));
    if (is_test && !delivery.error)
        TRY(webhooks_hasten(write, delivery.webhook));
    TRY(transaction_commit(&write));
    LOG(delivery.error ? LOG_WARNING : LOG_INFO, delivery.error ? "webhook_failed" : "webhook_delivered",
        LOG_NUMBER("webhook", delivery.webhook), LOG_TEXT("id", delivery.message),
        LOG_NUMBER("attempts", delivery.attempts), LOG_TEXT("detail", delivery.error));
    service_changed(service);
    return STATUS_OK;
}
