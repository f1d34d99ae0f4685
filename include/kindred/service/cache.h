/* The parts of stored results that were read lately, and what was worked out from them, shared between
 * requests. Bundles never change and their ids are never reused, so nothing is ever invalidated: the parts of
 * a deleted model are just not asked for again. One that also depends on the corpus says so by its edition.
 */
#pragma once

#include "kindred/base/buffer.h"

typedef struct Cache Cache;
typedef struct CachedPart CachedPart;

/* Keeps about `bytes`, and the latest few parts whatever their size. */
Status cache_create(size_t bytes, Cache **cache);
void cache_free(Cache *cache);

/* Lets go of the parts that nobody has read for so long. */
void cache_expire(Cache *cache, double seconds);

/* Lets go of all that is kept under one `bundle`. */
void cache_forget(Cache *cache, int64_t bundle);

/* What a part is kept under, and how to make it when it is not there. */
typedef struct {
    int64_t bundle;  /* 0 for a part that is made each time */
    Str name;        /* tells it from the bundle's other parts */
    int64_t edition; /* only the highest is kept */
    size_t size;     /* of its struct */
    Status (*make)(void *context, Arena *arena, void *part);
    void (*release)(void *part); /* optional; also called after a failure to make */
    void *context;
    double lingers; /* seconds for which it outlasts cache_expire(), while there is room */
} CacheRequest;

/* The parts that a reader holds, which stay, read-only, until it gives them back. Starts as {0}. */
typedef struct {
    Buffer parts;
} HeldParts;

/* These three give NULL, with the error set, on failure. The second also gives it when nothing is kept under
 * the bundle and name, and the third looks only among the parts that are held. */
const void *cache_obtain(Cache *cache, const CacheRequest *wanted, HeldParts *held);
const void *cache_find_any_edition(Cache *cache, const CacheRequest *wanted, HeldParts *held);
const void *held_part(const HeldParts *held, Str name);

void cache_give_back(HeldParts *held);

/* Sets a pointer to what one of those functions gives, and yields a Status. */
#define OBTAIN(pointer, part) (((pointer) = (part)) ? STATUS_OK : error_status())

/* A model's corpus, for the network threads, which must not run SQL. 0 when not known. */
void cache_note_corpus(Cache *cache, int64_t model_id, int64_t corpus_id);
int64_t cache_corpus_of(Cache *cache, int64_t model_id);

/* Counts deletions of results and changes to them. */
void cache_note_edit(Cache *cache);
uint64_t cache_edits(Cache *cache);
