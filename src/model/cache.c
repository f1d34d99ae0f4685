/* A list in order of use. Bundles never change and their ids are never reused, so a deleted model's parts
 * are simply not asked for again. A part that also depends on the corpus says so by its edition. */
#include "cache.h"

#include "kindred/base/clock.h"
#include "kindred/store/bundles.h"

#include <pthread.h>
#include <stdlib.h>

/* Large parts that stay whatever the budget. A page that polls one model goes round about ten of them, and
 * would find none if the oldest went each time. */
enum { ALWAYS_KEPT = 6, KEPT_OF_LATEST_BUNDLE = 12 };
enum { MOST_KEPT = 256, SMALL_SHARE = 1024, IDLE_SECONDS = 120, CORPUS_SLOTS = 1024 };

struct CachedPart {
    Cache *cache;
    CachedPart *next;
    int64_t bundle, edition;
    Str name;
    void (*release)(void *part);
    size_t holders; /* the list is one */
    double used_at;
    Arena arena;
    void *value;
};

struct Cache {
    pthread_mutex_t lock;
    CachedPart *parts;
    size_t bytes;
    atomic_uint_fast64_t edits;
    struct {
        int64_t model_id, corpus_id;
    } corpora[CORPUS_SLOTS];
};

static void let_go(CachedPart *part) {
    if (--part->holders)
        return;
    if (part->value && part->release)
        part->release(part->value);
    arena_free(&part->arena);
    free(part);
}

static void evict(Cache *cache, double unused_since) {
    size_t kept = 0, large = 0, bytes = 0;
    for (CachedPart **link = &cache->parts, *part; (part = *link);) {
        /* Small parts are many, and must not push out the few large ones that a large model needs. */
        bool is_large = part->arena.size > cache->bytes / SMALL_SHARE;
        bytes += part->arena.size;
        size_t assured = part->bundle == cache->parts->bundle ? KEPT_OF_LATEST_BUNDLE : ALWAYS_KEPT;
        bool fits = kept < MOST_KEPT && (!is_large || large < assured || bytes <= cache->bytes);
        if (fits && part->used_at > unused_since) {
            kept++;
            large += is_large;
            link = &part->next;
        } else {
            *link = part->next;
            let_go(part);
        }
    }
}

static CachedPart **link_to(Cache *cache, int64_t bundle, Str name) {
    CachedPart **link = &cache->parts;
    while (*link && ((*link)->bundle != bundle || !str_equal((*link)->name, name)))
        link = &(*link)->next;
    return link;
}

static void hold_in_front(Cache *cache, CachedPart *part) {
    part->next = cache->parts;
    cache->parts = part;
    part->holders++;
    part->used_at = clock_seconds();
}

static CachedPart *find(Cache *cache, const CacheRequest *wanted, bool any_edition) {
    pthread_mutex_lock(&cache->lock);
    CachedPart **link = link_to(cache, wanted->bundle, wanted->name);
    CachedPart *part = *link && (any_edition || (*link)->edition == wanted->edition) ? *link : NULL;
    if (part) {
        *link = part->next;
        hold_in_front(cache, part);
    }
    pthread_mutex_unlock(&cache->lock);
    return part;
}

CachedPart *cache_find_any_edition(Cache *cache, const CacheRequest *wanted) {
    return find(cache, wanted, true);
}

/* What a reader with an old snapshot made is of use to that reader alone. */
static void keep(Cache *cache, CachedPart *fresh) {
    pthread_mutex_lock(&cache->lock);
    CachedPart **link = link_to(cache, fresh->bundle, fresh->name), *replaced = *link;
    if (!replaced || replaced->edition <= fresh->edition) {
        if (replaced) {
            *link = replaced->next;
            let_go(replaced);
        }
        hold_in_front(cache, fresh);
        evict(cache, 0);
    }
    pthread_mutex_unlock(&cache->lock);
}

Status cache_obtain(Cache *cache, const CacheRequest *wanted, CachedPart **cached) {
    if ((*cached = find(cache, wanted, false)))
        return STATUS_OK;
    SCOPED(cache_give_back) CachedPart *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY();
    *fresh = (CachedPart){cache, .bundle = wanted->bundle, .edition = wanted->edition,
                          .release = wanted->release, .holders = 1};
    TRY(str_copy(&fresh->arena, wanted->name, &fresh->name));
    if (!(fresh->value = arena_alloc(&fresh->arena, 1, wanted->size)))
        return STATUS_NO_MEMORY;
    TRY(wanted->make(wanted->context, &fresh->arena, fresh->value));
    keep(cache, fresh);
    *cached = fresh;
    fresh = NULL;
    return STATUS_OK;
}

typedef struct {
    Transaction *read;
    const Result *result;
    const PartKind *kind;
} Unpacking;

static Status unpack(void *context, Arena *arena, void *part) {
    const Unpacking *unpacking = context;
    Bundle *bundle;
    TRY(ALLOC(arena, bundle, 1));
    bundle->arena = arena;
    TRY(bundles_load(unpacking->read, unpacking->result->bundle, unpacking->kind->prefix, bundle));
    return unpacking->kind->unpack(unpacking->result, bundle, part);
}

Status cache_acquire(Cache *cache, Transaction *read, const Result *result, const PartKind *kind,
                     CachedPart **cached) {
    uintptr_t address = (uintptr_t)kind;
    CacheRequest wanted = {.bundle = result->bundle,
                           .name = {(const char *)&address, sizeof address},
                           .size = kind->size,
                           .make = unpack,
                           .release = kind->release,
                           .context = &(Unpacking){read, result, kind}};
    Status status = cache_obtain(cache, &wanted, cached);
    if (status != STATUS_DAMAGED)
        return status;
    return FAIL(STATUS_DAMAGED, "damaged", "The %s %lld is damaged; make it again or restore a backup. %s",
                result->kind, (long long)result->id, error_last()->detail);
}

const void *cached_value(const CachedPart *cached) {
    return cached->value;
}

void cache_give_back(CachedPart **cached) {
    if (!*cached)
        return;
    Cache *cache = (*cached)->cache;
    pthread_mutex_lock(&cache->lock);
    let_go(*cached);
    pthread_mutex_unlock(&cache->lock);
    *cached = NULL;
}

void cache_note_corpus(Cache *cache, int64_t model_id, int64_t corpus_id) {
    pthread_mutex_lock(&cache->lock);
    cache->corpora[model_id % CORPUS_SLOTS].model_id = model_id;
    cache->corpora[model_id % CORPUS_SLOTS].corpus_id = corpus_id;
    pthread_mutex_unlock(&cache->lock);
}

int64_t cache_corpus_of(Cache *cache, int64_t model_id) {
    pthread_mutex_lock(&cache->lock);
    size_t slot = (size_t)model_id % CORPUS_SLOTS;
    int64_t corpus_id = cache->corpora[slot].model_id == model_id ? cache->corpora[slot].corpus_id : 0;
    pthread_mutex_unlock(&cache->lock);
    return corpus_id;
}

void cache_note_edit(Cache *cache) {
    cache->edits++;
}

uint64_t cache_edits(Cache *cache) {
    return cache->edits;
}

Status cache_create(size_t bytes, Cache **cache) {
    if (!(*cache = calloc(1, sizeof **cache)))
        return FAIL_NO_MEMORY();
    pthread_mutex_init(&(*cache)->lock, NULL);
    (*cache)->bytes = bytes;
    return STATUS_OK;
}

void cache_expire(Cache *cache) {
    pthread_mutex_lock(&cache->lock);
    evict(cache, clock_seconds() - IDLE_SECONDS);
    pthread_mutex_unlock(&cache->lock);
}

void cache_free(Cache *cache) {
    if (!cache)
        return;
    evict(cache, clock_seconds() + 1);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
