/* Errors as RFC 9457 problems. */
#include "kindred/render/json.h"

typedef struct {
    unsigned http_status;
    const char *title;
} ProblemKind;

static const ProblemKind kinds[] = {
    [STATUS_MALFORMED] = {400, "Bad Request"},
    [STATUS_UNAUTHORIZED] = {401, "Unauthorized"},
    [STATUS_FORBIDDEN] = {403, "Forbidden"},
    [STATUS_NOT_FOUND] = {404, "Not Found"},
    [STATUS_WRONG_METHOD] = {405, "Method Not Allowed"},
    [STATUS_TOO_SLOW] = {408, "Request Timeout"},
    [STATUS_CONFLICT] = {409, "Conflict"},
    [STATUS_PRECONDITION_FAILED] = {412, "Precondition Failed"},
    [STATUS_TOO_LARGE] = {413, "Content Too Large"},
    [STATUS_UNSUPPORTED] = {415, "Unsupported Media Type"},
    [STATUS_INVALID] = {422, "Unprocessable Content"},
    [STATUS_NO_FEATURES] = {422, "Unprocessable Content"},
    [STATUS_BUSY] = {429, "Too Many Requests"},
    [STATUS_INTERNAL] = {500, "Internal Server Error"},
    [STATUS_CANCELLED] = {503, "Service Unavailable"},
    [STATUS_NO_MEMORY] = {503, "Service Unavailable"},
    [STATUS_OVERLOADED] = {503, "Service Unavailable"},
    [STATUS_NO_SPACE] = {507, "Insufficient Storage"},
};

static const ProblemKind *kind_of(const Error *error) {
    bool is_listed = (size_t)error->status < COUNT_OF(kinds) && kinds[error->status].title;
    return &kinds[is_listed ? error->status : STATUS_INTERNAL];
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
