/* Errors as RFC 9457 problems. */
#include "kindred/render/json.h"

typedef struct {
    Status status;
    unsigned http_status;
    const char *title;
    const char *code; /* NULL for any */
} ProblemKind;

/* The first row that fits decides; the last fits all. */
static const ProblemKind kinds[] = {
    {STATUS_MALFORMED, 408, "Request Timeout", "too_slow"},
    {STATUS_MALFORMED, 400, "Bad Request"},
    {STATUS_INVALID, 422, "Unprocessable Content"},
    {STATUS_UNSUPPORTED, 405, "Method Not Allowed", "method_not_allowed"},
    {STATUS_UNSUPPORTED, 415, "Unsupported Media Type"},
    {STATUS_UNAUTHORIZED, 401, "Unauthorized"},
    {STATUS_FORBIDDEN, 403, "Forbidden"},
    {STATUS_NOT_FOUND, 404, "Not Found"},
    {STATUS_CONFLICT, 412, "Precondition Failed", "precondition_failed"},
    {STATUS_CONFLICT, 409, "Conflict"},
    {STATUS_TOO_LARGE, 413, "Content Too Large"},
    {STATUS_BUSY, 503, "Service Unavailable", "too_many_connections"},
    {STATUS_BUSY, 429, "Too Many Requests"},
    {STATUS_CANCELLED, 503, "Service Unavailable"},
    {STATUS_NO_MEMORY, 503, "Service Unavailable"},
    {STATUS_NO_SPACE, 507, "Insufficient Storage"},
    {STATUS_INTERNAL, 500, "Internal Server Error"},
};

static const ProblemKind *kind_of(const Error *error) {
    const ProblemKind *kind = kinds;
    while (kind < kinds + COUNT_OF(kinds) - 1 &&
           (kind->status != error->status || (kind->code && strcmp(kind->code, error->code) != 0)))
        kind++;
    return kind;
}

unsigned problem_http_status(const Error *error) {
    return kind_of(error)->http_status;
}

cJSON *json_problem(const Error *error) {
    Error own = *error; /* a failed allocation may overwrite error_last() */
    cJSON *problem = json_object();
    json_add_text(problem, "title", kind_of(&own)->title);
    json_add_integer(problem, "status", problem_http_status(&own));
    json_add_text(problem, "code", own.code);
    json_add_text(problem, "detail", own.detail);
    if (own.field[0])
        json_add_text(problem, "field", own.field);
    if (own.record)
        json_add_integer(problem, "record", own.record);
    return problem;
}
