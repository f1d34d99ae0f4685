/* The log: one JSON object a line on standard error. Never give it a key or a document's text.
 *
 *     LOG(LOG_INFO, "job_ended", LOG_TEXT("job", id), LOG_NUMBER("seconds", seconds));
 */
#pragma once

#include "kindred/base/status.h"

typedef enum { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR, LOG_OFF } LogLevel;

extern const char *const log_level_names[];

/* A NULL text is left out. */
typedef struct {
    const char *key;
    const char *text;
    double number;
    int is_number;
} LogField;

#define LOG_TEXT(name, value)                                                                                \
    { .key = (name), .text = (value) }
#define LOG_NUMBER(name, value)                                                                              \
    { .key = (name), .number = (double)(value), .is_number = 1 }
#define LOG(level, event, ...) log_write((level), (event), (const LogField[]){__VA_ARGS__, {0}})

/* `fields` ends with {0}. Keeps error_last() as it was. */
void log_write(LogLevel level, const char *event, const LogField *fields);

/* Between these two a thread writes the lines, so a stalled reader stalls no caller. Outside them, nothing
 * is logged. */
Status log_start(LogLevel level);
void log_stop(void);
