/* A watch: a saved search, which raises an event when enough documents match within a time. */
#pragma once

#include "kindred/document/filter.h"
#include "kindred/encoder/encoder.h"
#include "kindred/render/json.h"
#include "kindred/view/time_index.h"

/* Never stored: it is worked out again from the window, and the events say what has been raised. It starts as
 * {0}, and needs the monitor's `work`. */
typedef struct {
    int64_t horizon;    /* an episode that began before this is not raised */
    Buffer matches;     /* MonitorEntry, in order of time but for those added since `changed` was set */
    int64_t newest;     /* the highest sequence number that has matched */
    bool changed;       /* since episodes were last sought ... */
    int64_t changed_at; /* ... and the earliest time at which */
    TimeSpan raised;    /* the last episode that was dealt with */

    const Encoder *encoder;
    int8_t *vector; /* of the text */
    float least_score;
} WatchState;

typedef struct {
    const char *name;
    const char *filter_json; /* or NULL */
    Filter filter;
    const char *text, *encoder; /* or NULL */
    double min_score;           /* or NAN */
    int64_t at_least, within;
    WatchState *state;
} Watch;

/* Watches that look at documents together, so that each is read once: all those by words, or one by meaning.
 * Its state is not stored either. */
typedef struct {
    Watch **watches;
    size_t count;

    bool started, unusable;
    Buffer queue; /* int64_t: the sequence numbers of documents that are still to be looked at */
    size_t done;  /* so many of which have been */
} WatchGroup;

typedef struct {
    Watch *items;
    size_t count;
    WatchGroup *groups;
    size_t group_count;
} WatchList;

/* `json` may be NULL. */
Status watches_read(Arena *arena, const cJSON *json, WatchList *watches);
void watches_echo(cJSON *array, WatchList watches);

/* Says which of a request's watches a failure is of. Returns `status`. */
Status watch_error(Status status, size_t place);

/* These free the state, and leave it as it started. */
void watch_group_reset(WatchGroup *group);
void watches_reset(WatchList watches);

/* To tell that an episode begins, its first match must have this many times `within` in sight before it. */
enum { WITHINS_BEFORE = 2 };

/* Documents before this time are nothing to it. */
static inline int64_t watch_sight(const Watch *watch) {
    int64_t horizon = watch->state->horizon;
    return horizon == INT64_MIN ? horizon : horizon - WITHINS_BEFORE * watch->within;
}
