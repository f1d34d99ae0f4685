#pragma once

#include "kindred/base/bundle.h"
#include "kindred/service/cache.h"
#include "kindred/store/results.h"

/* One way of unpacking a result's bundle. */
typedef struct {
    const char *prefix; /* of the arrays that it needs */
    size_t size;        /* of its struct */
    /* Fills the zeroed struct. It may borrow from the bundle, whose arena lasts as long as the part. */
    Status (*unpack)(const Result *result, Bundle *bundle, void *part);
    void (*release)(void *part); /* optional; also called after a failure to unpack */
} PartKind;

typedef struct CachedPart CachedPart;

/* The part stays, read-only, until it is given back. */
Status cache_acquire(Cache *cache, Transaction *read, const Result *result, const PartKind *kind,
                     CachedPart **cached);

/* Any part: what it is kept under, and how to make it when it is not there. */
typedef struct {
    int64_t bundle;
    Str name;        /* tells it from the bundle's other parts */
    int64_t edition; /* only the highest is kept */
    size_t size;     /* of its struct */
    Status (*make)(void *context, Arena *arena, void *part);
    void (*release)(void *part); /* optional; also called after a failure to make */
    void *context;
} CacheRequest;

Status cache_obtain(Cache *cache, const CacheRequest *wanted, CachedPart **cached);

/* What is kept under the wanted's bundle and name, or NULL. It too must be given back. */
CachedPart *cache_find_any_edition(Cache *cache, const CacheRequest *wanted);

const void *cached_value(const CachedPart *cached);
void cache_give_back(CachedPart **cached);

/* Which corpus a model is of, for those that may not ask the database. 0 when not known. */
void cache_note_corpus(Cache *cache, int64_t model_id, int64_t corpus_id);
int64_t cache_corpus_of(Cache *cache, int64_t model_id);

/* Counts deletions of results and changes of labels. */
void cache_note_edit(Cache *cache);
uint64_t cache_edits(Cache *cache);
