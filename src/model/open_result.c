#include "kindred/model/open_result.h"

#include "kindred/store/bundles.h"

Status result_find(Transaction *read, const char *kind, Str id, Arena *arena, Result *result) {
    int64_t number;
    TRY(service_parse_id(kind, id, &number));
    TRY(results_get(read, kind, number, arena, result));
    return result->id ? STATUS_OK : service_not_found(kind, id);
}

Status result_open(Service *service, const char *kind, Str id, OpenResult *open) {
    Snapshot *at = &open->at;
    at->service = service;
    TRY(transaction_read(service->database, &at->read));
    TRY(result_find(at->read, kind, id, &at->arena, &open->result));
    cache_note_corpus(service->cache, open->result.id, open->result.corpus_id);
    return corpora_get(at->read, open->result.corpus_id, &at->arena, &at->corpus);
}

Status result_open_refit(Service *service, int64_t corpus_id, int64_t id, OpenResult *open) {
    TRY(snapshot_open(service, corpus_id, &open->at));
    if (id)
        TRY(results_get(open->at.read, "refit", id, &open->at.arena, &open->result));
    if (!open->result.id)
        open->result = (Result){.kind = "refit", .summary = "{}"};
    return STATUS_OK;
}

void result_close(OpenResult *open) {
    cache_give_back(&open->held);
    snapshot_close(&open->at);
}

typedef struct {
    const PartKind *kind;
    Status (*change)(OpenResult *, Bundle *);
    OpenResult *open; /* last, since the two above are the part's name */
} Unpacking;

static Status unpack(void *context, Arena *arena, void *part) {
    const Unpacking *unpacking = context;
    OpenResult *open = unpacking->open;
    Bundle *bundle;
    TRY(ALLOC(arena, bundle, 1));
    bundle->arena = arena;
    TRY(bundles_load(open->at.read, open->result.bundle, unpacking->kind->prefix, bundle));
    if (unpacking->change)
        TRY(unpacking->change(open, bundle));
    return unpacking->kind->unpack(&open->result, bundle, part);
}

const void *result_part_changed(OpenResult *open, const PartKind *kind,
                                Status (*change)(OpenResult *, Bundle *), int64_t edition) {
    if (!open->result.id)
        return arena_alloc(&open->at.arena, 1, kind->size);
    Unpacking unpacking = {kind, change, open};
    Str name = {(const char *)&unpacking, offsetof(Unpacking, open)};
    CacheRequest wanted = {open->result.bundle, name, edition, kind->size, unpack, kind->release, &unpacking};
    const void *part = held_part(&open->held, name);
    if (!part && !(part = cache_obtain(open->at.service->cache, &wanted, &open->held)) &&
        error_status() == STATUS_DAMAGED)
        (void)FAIL(STATUS_DAMAGED, "damaged", "The %s %lld is damaged; make it again or restore a backup. %s",
                   open->result.kind, (long long)open->result.id, error_last()->detail);
    return part;
}

const void *result_part(OpenResult *open, const PartKind *kind) {
    return result_part_changed(open, kind, NULL, 0);
}
