#include "kindred/base/status.h"

#include "kindred/base/str.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local Error last;

Error *error_last(void) {
    return &last;
}

void error_set(Status status, const char *code, const char *field, const char *format, ...) {
    Error error = {.status = status};
    /* A character longer than is kept, so that str_copy_valid() makes the cut and not vsnprintf(). */
    char detail[sizeof error.detail + 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    str_copy_valid(error.code, sizeof error.code, str_from(code));
    str_copy_valid(error.detail, sizeof error.detail, str_from(detail));
    str_copy_valid(error.field, sizeof error.field, str_from(field));
    last = error;
}

Status error_within(Status status, const char *parent) {
    if (status_is_invalid(status)) {
        char path[2 * sizeof last.field];
        snprintf(path, sizeof path, "%s%s%s", parent, last.field[0] ? "." : "", last.field);
        str_copy_valid(last.field, sizeof last.field, str_from(path));
    }
    return status;
}
