/* The thread that makes the calls. */
#include "kindred/base/clock.h"
#include "kindred/monitor/monitors.h"
#include "kindred/notify/notify.h"
#include "message.h"
#include "schedule.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Times are due by the wall clock, which may be set while the thread sleeps. So a wait goes in steps. */
enum { MILLISECONDS_AFTER_FAILURE = 100, STEP_MILLISECONDS = 1000 };

/* It is kept until its outcome has been stored, so that a full disk does not send it over and over. */
typedef struct Attempt {
    struct Attempt *next;
    Arena arena;
    Delivery delivery;
    Call call;
    bool ended;
    Outcome outcome;
} Attempt;

typedef struct {
    Service *service;
    CURLM *calls;
    Attempt *attempts;
} Notifier;

static void remove_attempt(Notifier *notifier, Attempt **link) {
    Attempt *attempt = *link;
    *link = attempt->next;
    if (attempt->call.curl)
        curl_multi_remove_handle(notifier->calls, attempt->call.curl);
    call_close(&attempt->call);
    arena_free(&attempt->arena);
    free(attempt);
}

static Status start_call(Notifier *notifier, Attempt *attempt) {
    Service *service = notifier->service;
    SCOPED(buffer_free) Buffer body = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Webhook webhook;
    TRY(transaction_read(service->database, &read));
    TRY(webhooks_get(read, attempt->delivery.webhook, &attempt->arena, &webhook));
    transaction_end(&read);
    if (!webhook.id)
        return FAIL(STATUS_NOT_FOUND, "webhook_not_found", "The webhook has been removed.");
    TRY(message_write(service, &webhook, &attempt->delivery, &body));
    TRY(call_open(&attempt->call, service->settings, &webhook, attempt->delivery.message, buffer_str(&body)));
    return curl_multi_add_handle(notifier->calls, attempt->call.curl) == CURLM_OK ? STATUS_OK
                                                                                  : FAIL_NO_MEMORY();
}

static Status start_attempt(Notifier *notifier, const Delivery *delivery) {
    for (const Attempt *other = notifier->attempts; other; other = other->next)
        if (other->delivery.id == delivery->id)
            return STATUS_OK;
    Attempt *attempt = malloc(sizeof *attempt);
    if (!attempt)
        return FAIL_NO_MEMORY();
    *attempt = (Attempt){notifier->attempts, .delivery = *delivery};
    notifier->attempts = attempt;
    Status status =
        COPY(&attempt->arena, attempt->delivery.message, delivery->message, strlen(delivery->message) + 1);
    if (status != STATUS_OK)
        remove_attempt(notifier, &notifier->attempts);
    else if ((attempt->ended = start_call(notifier, attempt) != STATUS_OK))
        str_copy_valid(attempt->outcome.error, sizeof attempt->outcome.error, str_from(error_last()->detail));
    return status;
}

/* Sets how long there is nothing more to start, unless the bell rings or a call ends. */
static Status start_due(Notifier *notifier, int *milliseconds) {
    SCOPED(arena_free) Arena scratch = {0};
    Agenda agenda;
    TRY(schedule_due(notifier->service, &scratch, &agenda));
    *milliseconds = agenda.next == INT64_MAX
                        ? INT_MAX
                        : (int)fmin(fmax((double)(agenda.next - clock_now()), 0), STEP_MILLISECONDS);
    for (size_t i = 0; i < agenda.count && !notifier->service->stopping; i++)
        TRY(start_attempt(notifier, &agenda.due[i]));
    return STATUS_OK;
}

static Status record_ended(Notifier *notifier) {
    for (const CURLMsg *news; (news = curl_multi_info_read(notifier->calls, &(int){0}));)
        for (Attempt *attempt = notifier->attempts; attempt; attempt = attempt->next)
            if (attempt->call.curl == news->easy_handle) {
                attempt->outcome = call_outcome(&attempt->call, news->data.result);
                attempt->ended = true;
            }
    for (Attempt **link = &notifier->attempts; *link;) {
        if (!(*link)->ended) {
            link = &(*link)->next;
            continue;
        }
        TRY(schedule_record(notifier->service, (*link)->delivery, &(*link)->outcome));
        remove_attempt(notifier, link);
        monitors_ring_bell(notifier->service); /* for the webhook's next */
    }
    return STATUS_OK;
}

static void abandon_calls(Notifier *notifier) {
    while (notifier->attempts)
        remove_attempt(notifier, &notifier->attempts);
    curl_multi_cleanup(notifier->calls);
}

/* Until the service stops, or libcurl fails, after which its calls are in no known state. */
static Status run_calls(Service *service, double *quiet_until) {
    SCOPED(abandon_calls) Notifier notifier = {service, curl_multi_init()};
    struct curl_waitfd bell = {monitors_bell(service), CURL_WAIT_POLLIN};
    /* Silenced before anything is looked at, so that no ring is lost. */
    for (monitors_silence_bell(service); notifier.calls && !service->stopping;
         monitors_silence_bell(service)) {
        int milliseconds = 0;
        Status starting = start_due(&notifier, &milliseconds);
        background_report(starting, quiet_until);
        if (curl_multi_perform(notifier.calls, &(int){0}) != CURLM_OK)
            break;
        Status recording = record_ended(&notifier);
        background_report(recording, quiet_until);
        if (starting != STATUS_OK || recording != STATUS_OK)
            milliseconds = MILLISECONDS_AFTER_FAILURE;
        if (curl_multi_poll(notifier.calls, &bell, 1, milliseconds, NULL) != CURLM_OK)
            break;
    }
    return service->stopping ? STATUS_OK : FAIL_NO_MEMORY();
}

static void *notify(void *service) {
    double quiet_until = 0;
    do
        background_report(run_calls(service, &quiet_until), &quiet_until);
    while (background_pause(service, MILLISECONDS_AFTER_FAILURE));
    return NULL;
}

Status notifier_start(BackgroundThread *thread, Service *service) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return FAIL(STATUS_INTERNAL, "internal", "libcurl did not start.");
    return background_start(thread, notify, service);
}

void notifier_stop(BackgroundThread *thread, Service *service) {
    service->stopping = true;
    if (thread->started)
        monitors_ring_bell(service);
    background_stop(thread, service);
}
