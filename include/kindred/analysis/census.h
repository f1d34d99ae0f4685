/* When each cluster's documents were written: their times in order, to count any span by bisection. */
#pragma once

#include "kindred/base/buffer.h"

/* Starts as {0}. Changes wait in `added` and `removed` for census_settle(). All hold int64_t. */
typedef struct {
    Buffer times, added, removed;
} Series;

/* From `from` up to but not including `to`. */
typedef struct {
    int64_t from, to;
} TimeSpan;

#define ALL_TIME ((TimeSpan){INT64_MIN, INT64_MAX})

static inline bool span_holds(TimeSpan span, int64_t time) {
    return time >= span.from && time < span.to;
}

static inline size_t series_size(const Series *series) {
    return BUFFER_COUNT(&series->times, int64_t);
}

static inline int64_t series_at(const Series *series, size_t place) {
    return BUFFER_ITEMS(&series->times, int64_t)[place];
}

/* How many are before `time`. */
size_t series_rank(const Series *series, int64_t time);
size_t series_count(const Series *series, TimeSpan span);

/* For one that is no part of a Census. */
Status series_settle(Series *series);
void series_free(Series *series);

/* Starts as {0}. */
typedef struct {
    Buffer clusters; /* Series, by cluster */
    Series unassigned, all;
} Census;

/* A negative cluster is the unassigned. What is removed must have been added. */
void census_add(Census *census, int32_t cluster, int64_t time);
void census_remove(Census *census, int32_t cluster, int64_t time);
void census_move(Census *census, int32_t from, int32_t to, int64_t time);

/* Makes the changes count. Linear in their number and in the later times that they displace. */
Status census_settle(Census *census);

/* Empty for a cluster that it has not met. */
const Series *census_series(const Census *census, int32_t cluster);
void census_free(Census *census);

/* The newest time that belongs with the bulk of the newest documents, so that a few wrong dates do not count.
 * The series must not be empty. */
int64_t series_frontier(const Series *series, int64_t window, int64_t now);

typedef struct {
    size_t count;
    double expected;
    bool raised; /* well above its baseline */
    bool spikes; /* and further than chance would take it */
} Surge;

/* Judges a cluster's count in `period` by its count from `since` until then. It must beat both its own rate
 * and its share of the other documents, so that neither the morning rush nor a quiet night makes a spike. */
Surge census_surge(const Census *census, int32_t cluster, int64_t since, TimeSpan period);
