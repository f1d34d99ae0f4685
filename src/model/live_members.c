#include "kindred/model/live_members.h"

#include "kindred/model/parts.h"
#include "kindred/store/bundles.h"

typedef struct {
    MemberLocations locations;
    /* The corpus's `sequence` when it was made, and a later one up to which it is known to hold. */
    int64_t made_at;
    atomic_int_fast64_t *checked_at;
} KeptLocations;

typedef struct {
    LiveMembers *live;
    const Interner *index;          /* NULL while none is in doubt */
    const MemberLocations *earlier; /* or NULL */
    LocationChanges changes;        /* since that one */
} Making;

bool result_is_vectorization(const Result *result) {
    return strcmp(result->kind, "vectorization") == 0;
}

const char *vectorizer_prefix(const Result *result) {
    return result_is_vectorization(result) ? "vectorizer." : "predictor.vectorizer.";
}

static Status unpack_churn(const Result *result, Bundle *bundle, void *churn) {
    const int64_t *numbers;
    size_t count = result_is_vectorization(result) ? 1 : 4;
    TRY(BUNDLE_GET(bundle, result_is_vectorization(result) ? "churn" : "members.shape", numbers, count));
    *(int64_t *)churn = numbers[count - 1];
    return STATUS_OK;
}

static const PartKind model_churn = {"members.shape", sizeof(int64_t), unpack_churn};
static const PartKind vectorization_churn = {"churn", sizeof(int64_t), unpack_churn};

static const PartKind *index_kind(const Result *result) {
    return result_is_vectorization(result) ? &vectorization_index_kind : &model_part_kinds[PART_INDEX];
}

static Status hold(const LiveMembers *live, const PartKind *kind, CachedPart **part) {
    return cache_acquire(live->service->cache, *live->read, live->result, kind, part);
}

Status live_members_in_doubt(LiveMembers *live, bool *in_doubt) {
    *in_doubt = corpus_removal_count(live->corpus) != 0;
    if (!*in_doubt)
        return STATUS_OK;
    if (!live->churn)
        TRY(hold(live, result_is_vectorization(live->result) ? &vectorization_churn : &model_churn,
                 &live->churn));
    *in_doubt = corpus_removal_count(live->corpus) != *(const int64_t *)cached_value(live->churn);
    return STATUS_OK;
}

Status live_members_index(LiveMembers *live, const Interner **index) {
    if (!live->index)
        TRY(hold(live, index_kind(live->result), &live->index));
    *index = cached_value(live->index);
    return STATUS_OK;
}

static Status scan_corpus(const LiveMembers *live, const Interner *index, Arena *arena,
                          MemberLocations *locations) {
    SCOPED(arena_free) Arena scratch = {0};
    Run run = service_run(live->service);
    Str *ids = index ? BUFFER_ITEMS(&index->strings, Str) : NULL;
    size_t count = index ? index->count : 0;
    if (!index) {
        const char *name = index_kind(live->result)->prefix;
        Bundle stored = {.arena = &scratch};
        TRY(bundles_load(*live->read, live->result->bundle, name, &stored));
        TRY(ids_unpack(&stored, name, &scratch, &ids, &count));
    }
    return locations_make(&run, *live->read, live->corpus, ids, count, index, arena, locations);
}

static Status make_locations(void *context, Arena *arena, void *part) {
    const Making *making = context;
    KeptLocations *kept = part;
    TRY(ALLOC(arena, kept->checked_at, 1));
    *kept->checked_at = kept->made_at = making->live->corpus->sequence;
    return making->earlier ? locations_amend(making->earlier, making->index->count, &making->changes, arena,
                                             &kept->locations)
                           : scan_corpus(making->live, making->index, arena, &kept->locations);
}

/* Finds whether `kept` still holds, and if not, whether it can be amended. */
static Status check(const KeptLocations *kept, Arena *scratch, Making *making, bool *holds) {
    const LiveMembers *live = making->live;
    int64_t since = *kept->checked_at, now = live->corpus->sequence;
    *holds = kept->made_at <= now;
    if (!making->index || now <= since)
        return STATUS_OK;
    Run run = service_run(live->service);
    const LocationChanges *changes = &making->changes;
    TRY(locations_find_changes(&run, *live->read, live->corpus, since, &kept->locations, making->index,
                               scratch, &making->changes));
    making->earlier = changes->complete ? &kept->locations : NULL;
    *holds = changes->complete && !changes->gone_count && !changes->arrival_count && !changes->edit_count;
    if (*holds)
        atomic_compare_exchange_strong(kept->checked_at, &since, now);
    return STATUS_OK;
}

static Status hold_locations(LiveMembers *live) {
    SCOPED(arena_free) Arena scratch = {0};

    Making making = {live};
    CacheRequest wanted = {.bundle = live->result->bundle,
                           .name = STR("locations"),
                           .edition = live->corpus->sequence,
                           .size = sizeof(KeptLocations),
                           .make = make_locations,
                           .context = &making};
    bool in_doubt, holds = false;
    TRY(live_members_in_doubt(live, &in_doubt));
    if (in_doubt)
        TRY(live_members_index(live, &making.index));
    SCOPED(cache_give_back) CachedPart *kept = cache_find_any_edition(live->service->cache, &wanted);
    if (kept)
        TRY(check(cached_value(kept), &scratch, &making, &holds));
    if (!holds)
        return cache_obtain(live->service->cache, &wanted, &live->locations);
    live->locations = kept;
    kept = NULL;
    return STATUS_OK;
}

Status live_members_locations(LiveMembers *live, const MemberLocations **locations) {
    if (!live->locations)
        TRY(hold_locations(live));
    *locations = &((const KeptLocations *)cached_value(live->locations))->locations;
    return STATUS_OK;
}

Status live_members_edition(LiveMembers *live, int64_t *edition) {
    bool in_doubt;
    TRY(live_members_in_doubt(live, &in_doubt));
    if (in_doubt && !live->locations)
        TRY(hold_locations(live));
    *edition = in_doubt ? ((const KeptLocations *)cached_value(live->locations))->made_at : 0;
    return STATUS_OK;
}

void live_members_end(LiveMembers *live) {
    cache_give_back(&live->churn);
    cache_give_back(&live->index);
    cache_give_back(&live->locations);
}
