/* The numbers that name jobs and results in a path. */
#include "kindred/service/service.h"

#include <stdio.h>

/* Any number of this many fits an int64_t. */
enum { MOST_DIGITS = 18 };

Status service_not_found(const char *what, Str id) {
    char code[sizeof error_last()->code];
    snprintf(code, sizeof code, "%s_not_found", what);
    return FAIL(STATUS_NOT_FOUND, code, "There is no %s `%.*s`.", what, STR_ARG(id));
}

Status service_parse_id(const char *what, Str text, int64_t *id) {
    *id = 0;
    if (text.length == 0 || text.length > MOST_DIGITS || text.data[0] == '0')
        return service_not_found(what, text);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            return service_not_found(what, text);
        *id = *id * 10 + (text.data[i] - '0');
    }
    return STATUS_OK;
}
