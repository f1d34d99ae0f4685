#include "reply_cache.h"

#include <stdlib.h>

/* No reply may take more than this part of the budget, or it would push out many others. */
enum { LARGEST_ONE_IN = 8 };

struct CacheEntry {
    LIST_ENTRY(CacheEntry) in_bucket;
    TAILQ_ENTRY(CacheEntry) by_age;
    Reply *reply;
    uint64_t version;
    size_t size, url_length;
    char url[];
};

void reply_cache_init(ReplyCache *cache, size_t budget) {
    pthread_mutex_init(&cache->lock, NULL);
    cache->budget = budget;
    TAILQ_INIT(&cache->by_age);
}

static size_t bucket_of(Str url) {
    return str_hash(url, 0) % CACHE_BUCKETS;
}

static CacheEntry *find(ReplyCache *cache, Str url) {
    CacheEntry *entry = LIST_FIRST(&cache->buckets[bucket_of(url)]);
    while (entry && !str_equal((Str){entry->url, entry->url_length}, url))
        entry = LIST_NEXT(entry, in_bucket);
    return entry;
}

static void drop(ReplyCache *cache, CacheEntry *entry) {
    LIST_REMOVE(entry, in_bucket);
    TAILQ_REMOVE(&cache->by_age, entry, by_age);
    cache->used -= entry->size;
    reply_release(&entry->reply);
    free(entry);
}

static void shrink(ReplyCache *cache, size_t bytes) {
    for (CacheEntry *entry = TAILQ_FIRST(&cache->by_age), *next; cache->used > bytes; entry = next) {
        next = TAILQ_NEXT(entry, by_age);
        drop(cache, entry);
    }
}

void reply_cache_clear(ReplyCache *cache) {
    shrink(cache, 0);
}

Reply *reply_cache_find(ReplyCache *cache, Str url, uint64_t version) {
    Reply *reply = NULL;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    CacheEntry *entry = find(cache, url);
    if (entry && entry->version == version) {
        TAILQ_REMOVE(&cache->by_age, entry, by_age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
        reply = reply_share(entry->reply);
    }
    return reply;
}

void reply_cache_keep(ReplyCache *cache, Str url, uint64_t version, Reply *reply) {
    size_t size = sizeof(CacheEntry) + url.length + sizeof *reply + reply->body.buffer.capacity;
    CacheEntry *entry = reply->body.has_file || size > cache->budget / LARGEST_ONE_IN
                            ? NULL
                            : malloc(sizeof *entry + url.length);
    if (!entry)
        return;
    *entry =
        (CacheEntry){.reply = reply_share(reply), .version = version, .size = size, .url_length = url.length};
    memcpy(entry->url, url.data, url.length);
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&cache->lock);
    CacheEntry *stale = find(cache, url);
    LIST_INSERT_HEAD(&cache->buckets[bucket_of(url)], entry, in_bucket);
    TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
    cache->used += size;
    if (stale)
        drop(cache, stale);
    shrink(cache, cache->budget);
}
