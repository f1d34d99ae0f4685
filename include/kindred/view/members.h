/* Joining a view's members to the corpus. A model keeps what comes of it until one of them is deleted or
 * changed, so that the next page or poll reads no documents. The members must have been taken. */
#pragma once

#include "kindred/corpus/loader.h"
#include "kindred/corpus/sentiments.h"
#include "kindred/view/view.h"

/* The member with that sequence number, or INTERNER_ABSENT. */
uint32_t locations_find(const MemberLocations *locations, int64_t sequence);

/* Loads those that pass `filter`, which may be NULL. The `places` are their numbers as members. */
Status locations_load(const Run *run, Arena *arena, const Snapshot *at, const MemberLocations *locations,
                      const Filter *filter, const DatasetParts *parts, Loaded *loaded);

/* Sets the sentiment of each member that remains. */
Status locations_sentiments(const Snapshot *at, const MemberLocations *locations, Sentiment *by_member);

/* Some of `all` as they are now; one that was deleted has an absent id. */
Status members_fetch(const Snapshot *at, const Members *all, const uint32_t *members, size_t count,
                     Arena *arena, StoredDocument **found);

/* Finds or makes a part, which is kept under the request's `name` and `filter`. With no filter at all (NULL),
 * it must not depend on the corpus. NULL, with the error set, on failure. */
const void *view_derive(View *view, CacheRequest wanted, const Filter *filter);

/* Of `locations`, in their order. */
Status locations_filter(View *view, const MemberLocations *locations, const Filter *filter, Arena *arena,
                        Passing *passing);

/* Of all the members, in the order of their locations. */
Status view_find_passing(View *view, const Filter *filter, Passing *passing);

/* Each member's sequence number, or 0 if it was deleted. A document is found quicker by that than by its id.
 */
Status view_find_sequences(View *view, const int64_t **by_member);

/* Sets the counts' `passing` and `groups` to those of the members that are in the span. */
Status view_group_passing(View *view, const Passing *passing, TimeSpan span, ClusterCounts *counts);

/* For a view's `count_by_time`. */
Status view_count_passing(View *view, const Filter *filter, const TimeIndex **by_time);

/* A field of the members that remain and pass a filter. */
typedef struct {
    size_t count;
    uint32_t *members;
    Column column;
} MemberColumn;

Status view_column(View *view, ColumnRequest request, const Filter *filter, const MemberColumn **column);

static inline Filter filter_without_times(Filter filter) {
    filter.from = filter.to = TIME_NONE;
    return filter;
}
