/* The parts are in one list, the most recently used first. */
#include "kindred/service/cache.h"

#include "kindred/base/clock.h"
#include "kindred/base/mutex.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Large parts that stay whatever the budget. A page that polls one model goes round about ten of them, and
 * would find none if the oldest went each time. */
enum { ALWAYS_KEPT = 6, KEPT_OF_LATEST_BUNDLE = 12 };
/* The list is searched from its start, so it stays short. */
enum { MOST_KEPT = 256 };

/* A part is small if it takes no more than one byte in this many of the budget. */
enum { SMALL_ONE_IN = 1024 };

/* Models share these by id, and one that has lost its slot is only unknown. */
enum { CORPUS_SLOTS = 1024 };

struct CachedPart {
    Cache *cache;
    CachedPart *next;
    int64_t bundle, edition;
    Str name;
    void (*release)(void *part);
    size_t holders; /* the list counts as one */
    double used_at, lingers;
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
        bool is_large = part->arena.size > cache->bytes / SMALL_ONE_IN;
        bytes += part->arena.size;
        size_t assured = part->bundle == cache->parts->bundle ? KEPT_OF_LATEST_BUNDLE : ALWAYS_KEPT;
        bool fits = kept < MOST_KEPT && (!is_large || large < assured || bytes <= cache->bytes);
        if (fits && part->used_at + part->lingers > unused_since) {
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

static void give_back(CachedPart **part) {
    if (!*part)
        return;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&(*part)->cache->lock);
    let_go(*part);
}

/* Moves the caller's hold on the part to `held`. */
static const void *add_held(HeldParts *held, CachedPart *part) {
    BUFFER_PUSH(&held->parts, CachedPart *, part);
    if (buffer_status(&held->parts) == STATUS_OK)
        return part->value;
    give_back(&part);
    return NULL;
}

static CachedPart *find(Cache *cache, const CacheRequest *wanted, bool any_edition) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    CachedPart **link = link_to(cache, wanted->bundle, wanted->name);
    CachedPart *part = *link && (any_edition || (*link)->edition == wanted->edition) ? *link : NULL;
    if (part) {
        *link = part->next;
        hold_in_front(cache, part);
    }
    return part;
}

const void *cache_find_any_edition(Cache *cache, const CacheRequest *wanted, HeldParts *held) {
    CachedPart *part = find(cache, wanted, true);
    return part ? add_held(held, part) : NULL;
}

/* A part made from an old snapshot does not replace a later edition. */
static void keep(Cache *cache, CachedPart *fresh) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    CachedPart **link = link_to(cache, fresh->bundle, fresh->name), *replaced = *link;
    if (!replaced || replaced->edition <= fresh->edition) {
        if (replaced) {
            *link = replaced->next;
            let_go(replaced);
        }
        hold_in_front(cache, fresh);
        evict(cache, 0);
    }
}

static Status make(Cache *cache, const CacheRequest *wanted, CachedPart **made) {
    SCOPED(give_back) CachedPart *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY();
    *fresh = (CachedPart){
        cache,        .bundle = wanted->bundle,  .edition = wanted->edition, .release = wanted->release,
        .holders = 1, .lingers = wanted->lingers};
    TRY(str_copy(&fresh->arena, wanted->name, &fresh->name));
    TRY(OBTAIN(fresh->value, arena_alloc(&fresh->arena, 1, wanted->size)));
    TRY(wanted->make(wanted->context, &fresh->arena, fresh->value));
    if (wanted->bundle)
        keep(cache, fresh);
    *made = fresh;
    fresh = NULL;
    return STATUS_OK;
}

const void *cache_obtain(Cache *cache, const CacheRequest *wanted, HeldParts *held) {
    CachedPart *part = wanted->bundle ? find(cache, wanted, false) : NULL;
    return part || make(cache, wanted, &part) == STATUS_OK ? add_held(held, part) : NULL;
}

const void *held_part(const HeldParts *held, Str name) {
    CachedPart **parts = BUFFER_ITEMS(&held->parts, CachedPart *);
    for (size_t i = 0; i < BUFFER_COUNT(&held->parts, CachedPart *); i++)
        if (str_equal(parts[i]->name, name))
            return parts[i]->value;
    return NULL;
}

void cache_give_back(HeldParts *held) {
    for (size_t i = 0; i < BUFFER_COUNT(&held->parts, CachedPart *); i++)
        give_back(&BUFFER_ITEMS(&held->parts, CachedPart *)[i]);
    buffer_free(&held->parts);
}

void cache_note_corpus(Cache *cache, int64_t model_id, int64_t corpus_id) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    cache->corpora[model_id % CORPUS_SLOTS].model_id = model_id;
    cache->corpora[model_id % CORPUS_SLOTS].corpus_id = corpus_id;
}

int64_t cache_corpus_of(Cache *cache, int64_t model_id) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    size_t slot = (size_t)model_id % CORPUS_SLOTS;
    return cache->corpora[slot].model_id == model_id ? cache->corpora[slot].corpus_id : 0;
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

void cache_expire(Cache *cache, double seconds) {
    pthread_mutex_lock(&cache->lock);
    evict(cache, clock_seconds() - seconds);
    pthread_mutex_unlock(&cache->lock);
}

void cache_forget(Cache *cache, int64_t bundle) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    for (CachedPart *part = cache->parts; part; part = part->next)
        part->used_at = part->bundle == bundle ? -INFINITY : part->used_at;
    evict(cache, 0);
}

void cache_free(Cache *cache) {
    if (!cache)
        return;
    evict(cache, INFINITY);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
