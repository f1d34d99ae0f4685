/* When each cluster's documents were written: their times in order, to count any span by bisection. */
#pragma once

#include "kindred/base/buffer.h"

/* Starts as {0}. Changes wait in `added` and `removed` for time_index_settle(). All hold int64_t. */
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

/* For one that is no part of a TimeIndex. */
Status series_settle(Series *series);
void series_free(Series *series);

/* Starts as {0}. */
typedef struct {
    Buffer clusters; /* Series, by cluster */
    Series unassigned, all;
} TimeIndex;

/* A negative cluster is the unassigned. What is removed must have been added. */
void time_index_add(TimeIndex *by_time, int32_t cluster, int64_t time);
void time_index_remove(TimeIndex *by_time, int32_t cluster, int64_t time);
void time_index_move(TimeIndex *by_time, int32_t from, int32_t to, int64_t time);

/* Makes the changes count. Linear in their number and in the later times that they displace. */
Status time_index_settle(TimeIndex *by_time);

/* Empty for a cluster that it has not met. */
const Series *time_index_series(const TimeIndex *by_time, int32_t cluster);
void time_index_free(TimeIndex *by_time);
