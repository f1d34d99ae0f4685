/* Rendered replies by URL, within a budget of bytes. The least recently used go first. */
#pragma once

#include "kindred/base/mutex.h"
#include "reply.h"

#include <sys/queue.h>

enum { CACHE_BUCKETS = 1 << 14 };

typedef struct CacheEntry CacheEntry;

/* Starts as zeros. */
typedef struct {
    pthread_mutex_t lock;
    size_t budget, used;
    TAILQ_HEAD(, CacheEntry) by_age;
    LIST_HEAD(, CacheEntry) buckets[CACHE_BUCKETS];
} ReplyCache;

void reply_cache_init(ReplyCache *cache, size_t budget);
void reply_cache_clear(ReplyCache *cache);

/* A share of the reply kept at that version, or NULL. */
Reply *reply_cache_find(ReplyCache *cache, Str url, uint64_t version);

/* Takes a share, unless the reply is too large to be worth its room. */
void reply_cache_keep(ReplyCache *cache, Str url, uint64_t version, Reply *reply);
