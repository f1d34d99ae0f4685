#include "survivors.h"

#include "kindred/store/bundles.h"
#include "parts.h"

typedef struct {
    Roster roster;
    /* The corpus's `sequence` when it was made, and a later one up to which it is known to hold. */
    int64_t made_at;
    atomic_int_fast64_t *checked_at;
} KeptRoster;

typedef struct {
    Survivors *survivors;
    const Interner *index; /* NULL while none is in doubt */
    const Roster *earlier; /* or NULL */
    RosterChanges changes; /* since that one */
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

static Status hold(const Survivors *survivors, const PartKind *kind, CachedPart **part) {
    return cache_acquire(survivors->service->models, *survivors->read, survivors->result, kind, part);
}

Status survivors_in_doubt(Survivors *survivors, bool *in_doubt) {
    *in_doubt = corpus_churn(survivors->corpus) != 0;
    if (!*in_doubt)
        return STATUS_OK;
    if (!survivors->churn)
        TRY(hold(survivors, result_is_vectorization(survivors->result) ? &vectorization_churn : &model_churn,
                 &survivors->churn));
    *in_doubt = corpus_churn(survivors->corpus) != *(const int64_t *)cached_value(survivors->churn);
    return STATUS_OK;
}

Status survivors_index(Survivors *survivors, const Interner **index) {
    if (!survivors->index)
        TRY(hold(survivors, index_kind(survivors->result), &survivors->index));
    *index = cached_value(survivors->index);
    return STATUS_OK;
}

static Status scan_corpus(const Survivors *survivors, const Interner *index, Arena *arena, Roster *roster) {
    SCOPED(arena_free) Arena scratch = {0};
    Run run = service_run(survivors->service);
    Str *ids = index ? BUFFER_ITEMS(&index->strings, Str) : NULL;
    size_t count = index ? index->count : 0;
    if (!index) {
        const char *name = index_kind(survivors->result)->prefix;
        Bundle stored = {.arena = &scratch};
        TRY(bundles_load(*survivors->read, survivors->result->bundle, name, &stored));
        TRY(ids_unpack(&stored, name, &scratch, &ids, &count));
    }
    return roster_make(&run, *survivors->read, survivors->corpus, ids, count, index, arena, roster);
}

static Status make_roster(void *context, Arena *arena, void *part) {
    const Making *making = context;
    KeptRoster *kept = part;
    TRY(ALLOC(arena, kept->checked_at, 1));
    *kept->checked_at = kept->made_at = making->survivors->corpus->sequence;
    return making->earlier
               ? roster_amend(making->earlier, making->index->count, &making->changes, arena, &kept->roster)
               : scan_corpus(making->survivors, making->index, arena, &kept->roster);
}

/* Finds whether `kept` still holds, and if not, whether it can be amended. */
static Status check(const KeptRoster *kept, Arena *scratch, Making *making, bool *holds) {
    const Survivors *survivors = making->survivors;
    int64_t since = *kept->checked_at, now = survivors->corpus->sequence;
    *holds = kept->made_at <= now;
    if (!making->index || now <= since)
        return STATUS_OK;
    Run run = service_run(survivors->service);
    const RosterChanges *changes = &making->changes;
    TRY(roster_find_changes(&run, *survivors->read, survivors->corpus, since, &kept->roster, making->index,
                            scratch, &making->changes));
    making->earlier = changes->complete ? &kept->roster : NULL;
    *holds = changes->complete && !changes->gone_count && !changes->arrival_count && !changes->edit_count;
    if (*holds)
        atomic_compare_exchange_strong(kept->checked_at, &since, now);
    return STATUS_OK;
}

static Status hold_roster(Survivors *survivors) {
    SCOPED(arena_free) Arena scratch = {0};

    Making making = {survivors};
    Recipe recipe = {.bundle = survivors->result->bundle,
                     .name = STR("roster"),
                     .edition = survivors->corpus->sequence,
                     .size = sizeof(KeptRoster),
                     .make = make_roster,
                     .context = &making};
    bool in_doubt, holds = false;
    TRY(survivors_in_doubt(survivors, &in_doubt));
    if (in_doubt)
        TRY(survivors_index(survivors, &making.index));
    SCOPED(cache_give_back) CachedPart *kept = cache_find_any_edition(survivors->service->models, &recipe);
    if (kept)
        TRY(check(cached_value(kept), &scratch, &making, &holds));
    if (!holds)
        return cache_obtain(survivors->service->models, &recipe, &survivors->roster);
    survivors->roster = kept;
    kept = NULL;
    return STATUS_OK;
}

Status survivors_roster(Survivors *survivors, const Roster **roster) {
    if (!survivors->roster)
        TRY(hold_roster(survivors));
    *roster = &((const KeptRoster *)cached_value(survivors->roster))->roster;
    return STATUS_OK;
}

Status survivors_edition(Survivors *survivors, int64_t *edition) {
    bool in_doubt;
    TRY(survivors_in_doubt(survivors, &in_doubt));
    if (in_doubt && !survivors->roster)
        TRY(hold_roster(survivors));
    *edition = in_doubt ? ((const KeptRoster *)cached_value(survivors->roster))->made_at : 0;
    return STATUS_OK;
}

void survivors_end(Survivors *survivors) {
    cache_give_back(&survivors->churn);
    cache_give_back(&survivors->index);
    cache_give_back(&survivors->roster);
}
