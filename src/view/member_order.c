#include "member_order.h"
#include "kindred/view/members.h"

#include <stdio.h>

static uint64_t time_key(Ranking ranking, size_t member) {
    return ranking.times ? (uint64_t)INT64_MAX - (uint64_t)ranking.times[member] : 0;
}

static uint64_t score_key(Ranking ranking, size_t member) {
    return ranking.scores ? sort_key_descending(ranking.scores[member]) : 0;
}

static uint64_t number_key(Ranking ranking, size_t member) {
    return ranking.sequences ? (uint64_t)ranking.sequences[member] : member;
}

static uint64_t (*const sort_keys[])(Ranking, size_t) = {time_key, score_key, number_key};

static bool comes_before(Ranking ranking, size_t member, const uint64_t keys[COUNT_OF(sort_keys)]) {
    for (size_t i = 0; i < COUNT_OF(sort_keys); i++)
        if (sort_keys[i](ranking, member) != keys[i])
            return sort_keys[i](ranking, member) < keys[i];
    return false;
}

static Status find_ranking(const SelectionRequest *request, Ranking *ranking) {
    View *view = request->view;
    const MemberLocations *locations = NULL;
    if (request->order == SORT_TIME)
        TRY(view->functions->locations(view, &locations));
    *ranking = (Ranking){locations ? locations->times : NULL,
                         request->order == SORT_ARRIVAL ? NULL : view->members->assignments.scores,
                         view->members->sequences};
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
    const MemberLocations *all;
    TRY(request->view->functions->locations(request->view, &all));
    MemberLocations own = {.times = all->times};
    TRY(ALLOC(arena, own.sequences.items, all->sequences.count));
    TRY(ALLOC(arena, own.members, all->sequences.count));
    for (size_t i = 0; i < all->sequences.count; i++)
        if (is_listed(request, members, all->members[i])) {
            own.members[own.sequences.count] = all->members[i];
            own.sequences.items[own.sequences.count++] = all->sequences.items[i];
        }
    Passing passing;
    TRY(locations_filter(request->view, &own, &request->filter, arena, &passing));
    *count = passing.count;
    return COPY(arena, *listed, passing.members, passing.count);
}

static bool depends_on_corpus(const SelectionRequest *request) {
    return request->order == SORT_TIME || !filter_is_empty(&request->filter);
}

static Status select_members(void *context, Arena *arena, void *part) {
    const SelectionRequest *request = context;
    Selection *selection = part;
    SCOPED(arena_free) Arena scratch = {0};
    const Members *members = request->view->members;
    uint32_t *listed;
    Ranking ranking;
    if (depends_on_corpus(request))
        TRY(list_passing(request, members, &scratch, &listed, &selection->count));
    else
        TRY(list_fitted(request, members, &scratch, &listed, &selection->count));
    TRY(find_ranking(request, &ranking));
    TRY(sort_members(ranking, listed, selection->count));
    return COPY(arena, selection->members, listed, selection->count);
}

Status selection_make(SelectionRequest *request, Selection *selection) {
    if (request->order == SORT_ARRIVAL && filter_is_empty(&request->filter)) {
        *selection = (Selection){NULL, request->view->members->count};
        return find_ranking(request, &selection->ranking);
    }
    char name[64];
    const Selection *made;
    snprintf(name, sizeof name, "selection %zu %d", request->cluster, request->order);
    CacheRequest wanted = {
        .name = str_from(name), .size = sizeof *selection, .make = select_members, .context = request};
    TRY(OBTAIN(made,
               view_derive(request->view, wanted, depends_on_corpus(request) ? &request->filter : NULL)));
    *selection = *made;
    /* A ranking points into other cached parts, so it is not kept with this one. */
    return find_ranking(request, &selection->ranking);
}

Status selection_resume(Selection selection, const Listing *listing, size_t *place) {
    static const uint64_t none[LISTING_KEYS];
    const uint64_t *keys = NULL;
    if (selection.members)
        TRY(listing_start_keys(listing, &keys));
    keys = keys ? keys : none;
    const uint64_t start[] = {keys[0], keys[1], listing_start(listing)};
    *place = 0;
    for (size_t high = selection.count; *place < high;) {
        size_t middle = (*place + high) / 2;
        if (comes_before(selection.ranking, selection_at(selection, middle), start))
            *place = middle + 1;
        else
            high = middle;
    }
    return STATUS_OK;
}

bool selection_row(Selection selection, size_t place, Listing *listing) {
    Ranking ranking = selection.ranking;
    size_t member = selection_at(selection, place);
    if (listing_row(listing, number_key(ranking, member)))
        return true;
    if (selection.members)
        listing_set_next_keys(listing, (uint64_t[]){time_key(ranking, member), score_key(ranking, member)});
    return false;
}
