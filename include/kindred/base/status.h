/* Every function that can fail returns a Status and leaves the details in the calling thread's Error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STATUS_OK,
    STATUS_MALFORMED,   /* the bytes cannot be read */
    STATUS_INVALID,     /* they can be read, but ask for something wrong */
    STATUS_UNSUPPORTED, /* a media type or encoding that we do not take */
    STATUS_UNAUTHORIZED,
    STATUS_FORBIDDEN,
    STATUS_NOT_FOUND,
    STATUS_CONFLICT,
    STATUS_TOO_LARGE,
    STATUS_BUSY, /* a queue is full; worth trying again */
    STATUS_CANCELLED,
    STATUS_NO_MEMORY,
    STATUS_NO_SPACE,
    STATUS_DAMAGED, /* stored data fails its checks */
    STATUS_INTERNAL,
    /* A failed job's status is stored, so new ones go last. */
    STATUS_NO_FEATURES, /* a kind of STATUS_INVALID: the documents have nothing to fit */
    STATUS_TOO_SLOW,
    STATUS_WRONG_METHOD,
    STATUS_PRECONDITION_FAILED,
    STATUS_OVERLOADED,
} Status;

static inline bool status_is_invalid(Status status) {
    return status == STATUS_INVALID || status == STATUS_NO_FEATURES;
}

typedef struct {
    Status status;
    char code[48];    /* stable, snake_case */
    char detail[768]; /* what was wrong and what would be right; always valid UTF-8 */
    char field[160];  /* the option or column at fault, or empty */
    int64_t record;   /* the record at fault, from 1, or 0 */
} Error;

/* This thread's last failure. Callers may add `record`, or copy it to another thread. */
Error *error_last(void);

/* The status of that failure, for callers of functions that return NULL in place of one. */
static inline Status error_status(void) {
    Status status = error_last()->status;
    return status == STATUS_OK ? STATUS_INTERNAL : status;
}

/* The arguments may point into error_last(), so that a caller can reword a failure. */
void error_set(Status status, const char *code, const char *field, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Prefixes the failure's field, so that "restarts" becomes "params.restarts". Returns `status`. */
Status error_within(Status status, const char *parent);

#define FAIL(status, code, ...) (error_set((status), (code), "", __VA_ARGS__), (status))
#define FAIL_FIELD(status, code, field, ...) (error_set((status), (code), (field), __VA_ARGS__), (status))
#define FAIL_NO_MEMORY() FAIL(STATUS_NO_MEMORY, "out_of_memory", "The machine ran out of memory.")

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        Status tried_ = (call);                                                                              \
        if (tried_ != STATUS_OK)                                                                             \
            return tried_;                                                                                   \
    } while (0)
