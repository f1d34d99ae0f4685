/* Callers append lines to a buffer under a lock, and one thread writes them out in batches. */
#include "kindred/base/log.h"

#include "kindred/base/clock.h"
#include "kindred/base/print.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Beyond this backlog, lines are dropped and counted. */
enum { BACKLOG_BYTES = 4 << 20 };

/* The pause that lets lines gather into one write, and the wait for the last of them. */
enum { BATCH_MICROSECONDS = 10000, CLOSING_SECONDS = 3 };

const char *const log_level_names[] = {"debug", "info", "warning", "error", "off", NULL};

static _Atomic LogLevel threshold = LOG_OFF;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    pthread_t writer;
    Buffer backlog;
    size_t dropped;
    bool closing;
} logger = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void print_time(Buffer *line) {
    int64_t now = clock_now();
    char stamp[32];
    strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&(time_t){now / 1000}, &(struct tm){0}));
    buffer_printf(line, "\"%s.%03dZ\"", stamp, (int)(now % 1000));
}

static void print_fields(Buffer *line, const LogField *fields) {
    for (const LogField *field = fields; field->key; field++) {
        if (field->is_number ? !isfinite(field->number) : !field->text)
            continue;
        buffer_append_str(line, STR(",\""));
        buffer_append_str(line, str_from(field->key));
        buffer_append_str(line, STR("\":"));
        if (!field->is_number)
            print_quoted(line, str_from(field->text));
        else if (fabs(field->number) < 0x1p53 && field->number == floor(field->number))
            print_integer(line, (int64_t)field->number);
        else
            buffer_printf(line, "%.6g", field->number);
    }
}

static void append_line(LogLevel level, const char *event, const LogField *fields) {
    Buffer *line = &logger.backlog;
    size_t start = line->length;
    buffer_append_str(line, STR("{\"time\":"));
    print_time(line);
    print_fields(line,
                 (LogField[]){LOG_TEXT("level", log_level_names[level]), LOG_TEXT("event", event), {0}});
    print_fields(line, fields);
    buffer_append_str(line, STR("}\n"));
    if (line->failed || line->length > BACKLOG_BYTES) {
        line->length = start;
        line->failed = false;
        logger.dropped++;
    }
}

void log_write(LogLevel level, const char *event, const LogField *fields) {
    if (level < threshold)
        return;
    Error kept = *error_last();
    pthread_mutex_lock(&logger.lock);
    append_line(level, event, fields);
    pthread_mutex_unlock(&logger.lock);
    pthread_cond_signal(&logger.filled);
    *error_last() = kept;
}

static void *write_batches(UNUSED void *nothing) {
    SCOPED(buffer_free) Buffer batch = {0};
    for (bool last = false; !last;) {
        pthread_mutex_lock(&logger.lock);
        while (!logger.backlog.length && !logger.closing)
            pthread_cond_wait(&logger.filled, &logger.lock);
        Buffer full = logger.backlog;
        logger.backlog = (Buffer){.data = batch.data, .capacity = batch.capacity};
        batch = full;
        size_t dropped = logger.dropped;
        logger.dropped = 0;
        last = logger.closing;
        pthread_mutex_unlock(&logger.lock);

        fwrite(buffer_str(&batch).data, 1, batch.length, stderr);
        if (dropped && !last)
            LOG(LOG_WARNING, "log_lines_dropped", LOG_NUMBER("lines", dropped));
        if (!last)
            usleep(BATCH_MICROSECONDS);
    }
    return NULL;
}

Status log_start(LogLevel level) {
    logger.closing = false;
    if (pthread_create(&logger.writer, NULL, write_batches, NULL) != 0)
        return FAIL_NO_MEMORY();
    threshold = level;
    return STATUS_OK;
}

void log_stop(void) {
    threshold = LOG_OFF;
    pthread_mutex_lock(&logger.lock);
    logger.closing = true;
    pthread_mutex_unlock(&logger.lock);
    pthread_cond_signal(&logger.filled);
    /* A reader that has stalled must not keep the process from ending. */
    if (pthread_timedjoin_np(logger.writer, NULL,
                             &(struct timespec){.tv_sec = time(NULL) + CLOSING_SECONDS}) == 0)
        buffer_free(&logger.backlog);
}
