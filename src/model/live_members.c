#include "live_members.h"

#include "kindred/model/parts.h"
#include "kindred/store/bundles.h"
#include "member_locations.h"

typedef struct {
    MemberLocations locations;
    /* The corpus's `sequence` when it was made, and a later one up to which it is known to hold. */
    int64_t made_at;
    atomic_int_fast64_t *checked_at;
} KeptLocations;

typedef struct {
    OpenResult *open;
    const Interner *index;          /* NULL while none is in doubt */
    const MemberLocations *earlier; /* or NULL */
    LocationChanges changes;        /* since that one */
} Locating;

static Status unpack_removal_count(const Result *result, Bundle *bundle, void *value) {
    const int64_t *numbers;
    size_t count = result_is_vectorization(result) ? 1 : 4;
    TRY(BUNDLE_GET(bundle, result_is_vectorization(result) ? "churn" : "members.shape", numbers, count));
    *(int64_t *)value = numbers[count - 1];
    return STATUS_OK;
}

Status live_members_in_doubt(OpenResult *open, bool *in_doubt) {
    static const PartKind of_model = {"members.shape", sizeof(int64_t), unpack_removal_count};
    static const PartKind of_vectorization = {"churn", sizeof(int64_t), unpack_removal_count};
    const int64_t now = corpus_removal_count(&open->at.corpus), *then = &now;
    if (now)
        TRY(OBTAIN(
            then, result_part(open, result_is_vectorization(&open->result) ? &of_vectorization : &of_model)));
    *in_doubt = *then != now;
    return STATUS_OK;
}

static const PartKind *index_kind(const Result *result) {
    return result_is_vectorization(result) ? &vectorization_ids_kind : &fit_part_kinds[FIT_MEMBER_IDS];
}

Status live_members_index(OpenResult *open, const Interner **index) {
    return OBTAIN(*index, result_part(open, index_kind(&open->result)));
}

static Status scan_corpus(const OpenResult *open, const Interner *index, Arena *arena,
                          MemberLocations *locations) {
    SCOPED(arena_free) Arena scratch = {0};
    Str *ids = index ? BUFFER_ITEMS(&index->strings, Str) : NULL;
    size_t count = index ? index->count : 0;
    if (!index) {
        const char *name = index_kind(&open->result)->prefix;
        Bundle stored = {.arena = &scratch};
        TRY(bundles_load(open->at.read, open->result.bundle, name, &stored));
        TRY(strings_unpack(&stored, name, &scratch, &ids, &count));
    }
    return locations_make(&open->at, ids, count, index, arena, locations);
}

static Status make_locations(void *context, Arena *arena, void *part) {
    const Locating *locating = context;
    KeptLocations *kept = part;
    TRY(ALLOC(arena, kept->checked_at, 1));
    *kept->checked_at = kept->made_at = locating->open->at.corpus.sequence;
    return locating->earlier ? locations_amend(locating->earlier, locating->index->count, &locating->changes,
                                               arena, &kept->locations)
                             : scan_corpus(locating->open, locating->index, arena, &kept->locations);
}

/* Finds whether `kept` still holds, and if not, whether it can be amended. */
static Status check(const KeptLocations *kept, Arena *scratch, Locating *locating, bool *holds) {
    const Snapshot *at = &locating->open->at;
    const LocationChanges *changes = &locating->changes;
    int64_t since = *kept->checked_at, now = at->corpus.sequence;
    *holds = kept->made_at <= now;
    if (!locating->index || now <= since)
        return STATUS_OK;
    TRY(locations_find_changes(at, since, &kept->locations, locating->index, scratch, &locating->changes));
    locating->earlier = changes->complete ? &kept->locations : NULL;
    *holds = changes->complete && !changes->gone_count && !changes->arrival_count && !changes->edit_count;
    if (*holds)
        atomic_compare_exchange_strong(kept->checked_at, &since, now);
    return STATUS_OK;
}

Status live_members_locate(OpenResult *open, const MemberLocations **locations) {
    if ((*locations = open->locations))
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Cache *cache = open->at.service->cache;
    Locating locating = {open};
    CacheRequest wanted = {open->result.bundle,   STR("locations"), open->at.corpus.sequence,
                           sizeof(KeptLocations), make_locations,   .context = &locating};
    bool in_doubt, holds = false;
    TRY(live_members_in_doubt(open, &in_doubt));
    if (in_doubt)
        TRY(live_members_index(open, &locating.index));
    const KeptLocations *kept = cache_find_any_edition(cache, &wanted, &open->held);
    if (kept)
        TRY(check(kept, &scratch, &locating, &holds));
    if (!holds)
        TRY(OBTAIN(kept, cache_obtain(cache, &wanted, &open->held)));
    *locations = open->locations = kept;
    return STATUS_OK;
}

Status live_members_edition(OpenResult *open, int64_t *edition) {
    const MemberLocations *locations;
    bool in_doubt;
    TRY(live_members_in_doubt(open, &in_doubt));
    if (in_doubt)
        TRY(live_members_locate(open, &locations));
    *edition = in_doubt ? ((const KeptLocations *)open->locations)->made_at : 0;
    return STATUS_OK;
}
