#include "selection.h"

#include "joined.h"
#include "kindred/base/sort.h"

#include <stdio.h>

/* Members go by time, then by score, then by number; an order skips the first of these that it lacks. */
typedef struct {
    const int64_t *times;
    const float *scores;
} Ranking;

static uint64_t time_key(Ranking ranking, size_t member) {
    return ranking.times ? (uint64_t)INT64_MAX - (uint64_t)ranking.times[member] : 0;
}

static uint64_t score_key(Ranking ranking, size_t member) {
    return ranking.scores ? sort_key_descending(ranking.scores[member]) : 0;
}

static uint64_t number_key(__attribute__((unused)) Ranking ranking, size_t member) {
    return member;
}

static uint64_t (*const sort_keys[])(Ranking, size_t) = {time_key, score_key, number_key};

static bool comes_before(Ranking ranking, size_t a, size_t b) {
    for (size_t i = 0; i < COUNT_OF(sort_keys); i++)
        if (sort_keys[i](ranking, a) != sort_keys[i](ranking, b))
            return sort_keys[i](ranking, a) < sort_keys[i](ranking, b);
    return false;
}

static Status find_ranking(const SelectionRequest *request, Ranking *ranking) {
    const Members *members;
    const Roster *roster = NULL;
    TRY(model_members(request->model, &members));
    if (request->order == SORT_TIME)
        TRY(model_roster(request->model, &roster));
    *ranking = (Ranking){roster ? roster->times : NULL,
                         request->order == SORT_ARRIVAL ? NULL : members->assignments.scores};
    return STATUS_OK;
}

/* The sort is stable, so the last key goes first. */
static Status sort_members(Ranking ranking, uint32_t *members, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *keys;
    uint32_t *order;
    TRY(ALLOC(&scratch, keys, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t key = COUNT_OF(sort_keys); key-- > 0;) {
        bool sorted = true;
        for (size_t i = 0; i < count; i++) {
            keys[i] = sort_keys[key](ranking, members[i]);
            sorted &= !i || keys[i - 1] <= keys[i];
        }
        if (sorted)
            continue;
        TRY(sort_by_key(keys, count, order));
        for (size_t i = 0; i < count; i++)
            order[i] = members[order[i]];
        memcpy(members, order, count * sizeof *members);
    }
    return STATUS_OK;
}

static bool is_listed(const SelectionRequest *request, const Members *members, size_t member) {
    int32_t label = members->assignments.labels[member];
    return request->order == SORT_ARRIVAL ||
           (label == CLUSTER_NONE ? members->k : (size_t)label) == request->cluster;
}

static Status list_fitted(const SelectionRequest *request, const Members *members, Arena *arena,
                          uint32_t **listed, size_t *count) {
    TRY(ALLOC(arena, *listed, members->count));
    for (uint32_t member = 0; member < members->count; member++)
        if (is_listed(request, members, member))
            (*listed)[(*count)++] = member;
    return STATUS_OK;
}

/* Only the cluster's own documents are put to the filter. */
static Status list_passing(const SelectionRequest *request, const Members *members, Arena *arena,
                           uint32_t **listed, size_t *count) {
    const Roster *all;
    TRY(model_roster(request->model, &all));
    Roster own = {.times = all->times};
    TRY(ALLOC(arena, own.sequences.items, all->sequences.count));
    TRY(ALLOC(arena, own.members, all->sequences.count));
    for (size_t i = 0; i < all->sequences.count; i++)
        if (is_listed(request, members, all->members[i])) {
            own.members[own.sequences.count] = all->members[i];
            own.sequences.items[own.sequences.count++] = all->sequences.items[i];
        }
    return model_passing(request->model, &own, &request->filter, arena, listed, count);
}

static Status select_members(void *context, Arena *arena, void *part) {
    const SelectionRequest *request = context;
    Selection *selection = part;
    SCOPED(arena_free) Arena scratch = {0};
    const Members *members;
    uint32_t *listed;
    Ranking ranking;
    TRY(model_members(request->model, &members));
    if (request->order == SORT_TIME || !filter_is_empty(&request->filter))
        TRY(list_passing(request, members, &scratch, &listed, &selection->count));
    else
        TRY(list_fitted(request, members, &scratch, &listed, &selection->count));
    TRY(find_ranking(request, &ranking));
    TRY(sort_members(ranking, listed, selection->count));
    return COPY(arena, selection->members, listed, selection->count);
}

Status selection_make(SelectionRequest *request, Selection *selection) {
    if (request->order == SORT_ARRIVAL && filter_is_empty(&request->filter)) {
        const Members *members;
        TRY(model_members(request->model, &members));
        *selection = (Selection){NULL, members->count};
        return STATUS_OK;
    }
    char name[64];
    const void *made;
    snprintf(name, sizeof name, "selection %zu %d", request->cluster, request->order);
    Recipe recipe = {
        .name = str_from(name), .size = sizeof *selection, .make = select_members, .context = request};
    TRY(model_derive(request->model, recipe, &request->filter, &made));
    *selection = *(const Selection *)made;
    return STATUS_OK;
}

Status selection_fail_changed(void) {
    return FAIL_FIELD(STATUS_CONFLICT, "list_changed", "cursor",
                      "The document at this cursor has left the list. Start again, or take the whole list at "
                      "once with format=ndjson.");
}

Status selection_resume(const SelectionRequest *request, Selection selection, size_t member, size_t *place) {
    const Members *members;
    Ranking ranking;
    TRY(model_members(request->model, &members));
    TRY(find_ranking(request, &ranking));
    if (member >= members->count || (ranking.times && ranking.times[member] == TIME_NONE))
        return selection_fail_changed();
    *place = 0;
    for (size_t high = selection.count; *place < high;) {
        size_t middle = (*place + high) / 2;
        if (comes_before(ranking, selection_at(selection, middle), member))
            *place = middle + 1;
        else
            high = middle;
    }
    return STATUS_OK;
}
