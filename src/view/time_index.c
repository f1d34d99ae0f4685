#include "kindred/view/time_index.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"

size_t series_rank(const Series *series, int64_t time) {
    return count_below(BUFFER_ITEMS(&series->times, int64_t), series_size(series), time);
}

size_t series_count(const Series *series, TimeSpan span) {
    return span.from < span.to ? series_rank(series, span.to) - series_rank(series, span.from) : 0;
}

/* As count_below(), in time that grows only with how far the answer is from the start, or from the end. A
 * merge of clusters changes so many times that each lies near the last. */
static size_t count_from_start(const int64_t *times, size_t count, int64_t time) {
    size_t reach = 1;
    while (reach < count && times[reach] < time)
        reach *= 2;
    return count_below(times, min_size(reach, count), time);
}

static size_t count_from_end(const int64_t *times, size_t count, int64_t time) {
    size_t reach = 1;
    while (reach < count && times[count - reach] >= time)
        reach *= 2;
    size_t start = count - min_size(reach, count);
    return start + count_below(times + start, count - start, time);
}

static bool ascend(const int64_t *times, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (times[i - 1] > times[i])
            return false;
    return true;
}

/* Empties `pending`. */
static Status take_in_order(Arena *arena, Buffer *pending, int64_t **times, size_t *count) {
    SCOPED(buffer_free) Buffer taken = *pending;
    *pending = (Buffer){0};
    TRY(buffer_status(&taken));
    *count = BUFFER_COUNT(&taken, int64_t);
    if (ascend(BUFFER_ITEMS(&taken, int64_t), *count))
        return BUFFER_FINISH(&taken, arena, *times);
    uint64_t *keys;
    uint32_t *order;
    TRY(ALLOC(arena, keys, *count));
    TRY(ALLOC(arena, order, *count));
    TRY(ALLOC(arena, *times, *count));
    for (size_t i = 0; i < *count; i++)
        keys[i] = sort_key_signed(BUFFER_ITEMS(&taken, int64_t)[i]);
    TRY(sort_by_key(keys, *count, order));
    for (size_t i = 0; i < *count; i++)
        (*times)[i] = BUFFER_ITEMS(&taken, int64_t)[order[i]];
    return STATUS_OK;
}

static Status insert_times(Series *series, const int64_t *added, size_t count) {
    size_t unmoved = series_size(series);
    if (!buffer_extend(&series->times, count * sizeof *added))
        return FAIL_NO_MEMORY();
    int64_t *times = BUFFER_ITEMS(&series->times, int64_t);
    while (count && unmoved) {
        size_t place = count_from_end(times, unmoved, added[--count] + 1);
        memmove(times + place + count + 1, times + place, (unmoved - place) * sizeof *times);
        times[place + count] = added[count];
        unmoved = place;
    }
    memcpy(times, added, count * sizeof *added);
    return STATUS_OK;
}

static void delete_times(Series *series, const int64_t *removed, size_t count) {
    int64_t *times = BUFFER_ITEMS(&series->times, int64_t);
    size_t size = series_size(series), kept = count_below(times, size, removed[0]), next = kept;
    for (size_t i = 0; i <= count; i++) {
        size_t run = i < count ? count_from_start(times + next, size - next, removed[i]) : size - next;
        memmove(times + kept, times + next, run * sizeof *times);
        kept += run;
        next = min_size(next + run + 1, size);
    }
    series->times.length = kept * sizeof *times;
}

Status series_settle(Series *series) {
    SCOPED(arena_free) Arena scratch = {0};
    int64_t *times;
    size_t count;
    if (series->added.length || series->added.failed) {
        TRY(take_in_order(&scratch, &series->added, &times, &count));
        TRY(insert_times(series, times, count));
    }
    if (series->removed.length || series->removed.failed) {
        TRY(take_in_order(&scratch, &series->removed, &times, &count));
        delete_times(series, times, count);
    }
    return STATUS_OK;
}

static size_t cluster_count(const TimeIndex *by_time) {
    return BUFFER_COUNT(&by_time->clusters, Series);
}

static Series *series_to_change(TimeIndex *by_time, int32_t cluster) {
    while (cluster >= 0 && cluster_count(by_time) <= (size_t)cluster && !by_time->clusters.failed)
        buffer_append(&by_time->clusters, &(Series){0}, sizeof(Series));
    return cluster < 0 || by_time->clusters.failed ? &by_time->unassigned
                                                   : &BUFFER_ITEMS(&by_time->clusters, Series)[cluster];
}

void time_index_add(TimeIndex *by_time, int32_t cluster, int64_t time) {
    BUFFER_PUSH(&series_to_change(by_time, cluster)->added, int64_t, time);
    BUFFER_PUSH(&by_time->all.added, int64_t, time);
}

void time_index_remove(TimeIndex *by_time, int32_t cluster, int64_t time) {
    BUFFER_PUSH(&series_to_change(by_time, cluster)->removed, int64_t, time);
    BUFFER_PUSH(&by_time->all.removed, int64_t, time);
}

void time_index_move(TimeIndex *by_time, int32_t from, int32_t to, int64_t time) {
    if (from == to || (from < 0 && to < 0))
        return;
    BUFFER_PUSH(&series_to_change(by_time, from)->removed, int64_t, time);
    BUFFER_PUSH(&series_to_change(by_time, to)->added, int64_t, time);
}

Status time_index_settle(TimeIndex *by_time) {
    TRY(buffer_status(&by_time->clusters));
    for (size_t cluster = 0; cluster < cluster_count(by_time); cluster++)
        TRY(series_settle(&BUFFER_ITEMS(&by_time->clusters, Series)[cluster]));
    TRY(series_settle(&by_time->unassigned));
    return series_settle(&by_time->all);
}

const Series *time_index_series(const TimeIndex *by_time, int32_t cluster) {
    static const Series empty;
    if (cluster < 0)
        return &by_time->unassigned;
    return (size_t)cluster < cluster_count(by_time) ? &BUFFER_ITEMS(&by_time->clusters, Series)[cluster]
                                                    : &empty;
}

void series_free(Series *series) {
    buffer_free(&series->times);
    buffer_free(&series->added);
    buffer_free(&series->removed);
}

void time_index_free(TimeIndex *by_time) {
    for (size_t cluster = 0; cluster < cluster_count(by_time); cluster++)
        series_free(&BUFFER_ITEMS(&by_time->clusters, Series)[cluster]);
    buffer_free(&by_time->clusters);
    series_free(&by_time->unassigned);
    series_free(&by_time->all);
}
