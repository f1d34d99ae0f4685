/* A B-tree of ids costs a page write for each random id once it is large. This index is instead a list of
 * immutable runs: an upload adds one, merging it with the newest runs while they are of like size.
 *
 * A run is a sorted array of u64 entries, each an id's 32-bit hash over its sequence number less the run's
 * `first`. It is stored in buckets by hash, beside a Bloom filter that spares an upload of new ids from
 * reading them. An entry is only a hint, which is checked against the document. So nothing is ever taken out
 * of a run: when most entries are stale, the index is built again (see change_cleanup.c). */
#include "id_index.h"

#include "connection.h"
#include "kindred/base/sort.h"

enum {
    RUN_LIMIT = 2 * ID_CHUNK,
    BUCKET_ENTRIES = 256,
    BUCKET_STRIDE = 4096, /* between the rows of one run and the next */
    ENTRIES_PER_WORD = 4, /* of the filter */
    KEPT_FROM = 1 << 15,  /* entries of a run whose filter the writer keeps */
};

typedef struct {
    int64_t id, first, last;
    size_t count;
} IdRun;

static uint32_t hash_id(const Corpus *corpus, Str id) {
    return (uint32_t)(str_hash(id, (uint64_t)corpus->created_at) >> 32);
}

static uint32_t entry_hash(uint64_t entry) {
    return (uint32_t)(entry >> 32);
}

static size_t scale(uint32_t hash, size_t range) {
    return (size_t)(((uint64_t)hash * range) >> 32);
}

static size_t bucket_count(const IdRun *run) {
    return run->count / BUCKET_ENTRIES + 1;
}

static size_t word_count(const IdRun *run) {
    return run->count / ENTRIES_PER_WORD + 1;
}

static uint64_t filter_bits(uint32_t hash) {
    uint64_t mixed = hash * 0x9e3779b97f4a7c15ULL;
    return 1ULL << (mixed >> 58) | 1ULL << (mixed >> 52 & 63) | 1ULL << (mixed >> 46 & 63) |
           1ULL << (mixed >> 40 & 63);
}

static Status list_runs(Transaction *read, const Corpus *corpus, Buffer *runs) {
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT id, first, last, count FROM id_runs WHERE corpus = ? ORDER BY id",
                        INT(corpus->id));
    while (query_next(&query)) {
        IdRun run = {query_int(&query, 0), query_int(&query, 1), query_int(&query, 2),
                     (size_t)query_int(&query, 3)};
        BUFFER_PUSH(runs, IdRun, run);
    }
    TRY(query.status);
    return buffer_status(runs);
}

/* The entries of the buckets `from` to `to`. */
static Status read_buckets(Transaction *read, const IdRun *run, size_t from, size_t to, Buffer *entries) {
    size_t base = (size_t)run->id * BUCKET_STRIDE;
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT entries FROM id_buckets WHERE id BETWEEN ? AND ? ORDER BY id",
                        INT(base + from), INT(base + to));
    entries->length = 0;
    while (query_next(&query))
        buffer_append_str(entries, query_str(&query, 0));
    TRY(query.status);
    return buffer_status(entries);
}

/* Sorts in place. */
static Status sort_entries(uint64_t *entries, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *unsorted;
    uint32_t *order;
    TRY(COPY(&scratch, unsorted, entries, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(sort_by_key(unsorted, count, order));
    for (size_t i = 0; i < count; i++)
        entries[i] = unsorted[order[i]];
    return STATUS_OK;
}

typedef struct {
    Transaction *read;
    uint64_t *wanted; /* sorted; a hash over the id's index */
    size_t count;
    KeptFilter filter;
    Buffer bucket;
    Buffer ages;    /* uint64_t: of each candidate, how far its sequence number is below the corpus's */
    Buffer indices; /* uint32_t: and which id it may be */
} Search;

static void search_free(Search *search) {
    buffer_free(&search->filter.words);
    buffer_free(&search->bucket);
    buffer_free(&search->ages);
    buffer_free(&search->indices);
}

static void search_bucket(Search *search, const IdRun *run, uint64_t wanted, int64_t newest) {
    const uint64_t *entries = BUFFER_ITEMS(&search->bucket, uint64_t);
    size_t count = BUFFER_COUNT(&search->bucket, uint64_t), low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (entry_hash(entries[middle]) < entry_hash(wanted))
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && entry_hash(entries[low]) == entry_hash(wanted); low++) {
        int64_t sequence = run->first + (uint32_t)entries[low];
        if (sequence > newest)
            continue;
        BUFFER_PUSH(&search->ages, uint64_t, (uint64_t)(newest - sequence));
        BUFFER_PUSH(&search->indices, uint32_t, (uint32_t)wanted);
    }
}

void writer_drop_filters(Database *database) {
    for (size_t i = 0; i < KEPT_FILTERS; i++) {
        buffer_free(&database->filters[i].words);
        database->filters[i] = (KeptFilter){0};
    }
}

/* The run's place among the writer's filters, or else the one used least lately. */
static KeptFilter *place_filter(Database *database, int64_t run) {
    KeptFilter *place = database->filters;
    for (size_t i = 1; i < KEPT_FILTERS && place->run != run; i++)
        if (database->filters[i].run == run || database->filters[i].last_use < place->last_use)
            place = &database->filters[i];
    place->last_use = ++database->filter_uses;
    return place;
}

static Status read_filter(Search *search, const IdRun *run, const uint64_t **filter) {
    Database *database = search->read->database;
    bool keep = search->read == database->writer && run->count >= KEPT_FROM;
    KeptFilter *place = keep ? place_filter(database, run->id) : &search->filter;
    if (place->run != run->id) {
        size_t size = word_count(run) * sizeof **filter;
        place->run = 0;
        place->words.failed = false;
        TRY(buffer_reserve(&place->words, size));
        TRY(sql_read_blob(search->read, "id_runs", "filter", run->id, place->words.data, size));
        place->run = run->id;
    }
    *filter = BUFFER_ITEMS(&place->words, uint64_t);
    return STATUS_OK;
}

static Status search_run(Search *search, const IdRun *run, int64_t newest) {
    size_t words = word_count(run), buckets = bucket_count(run), loaded = SIZE_MAX;
    const uint64_t *filter = NULL;
    /* For a few ids, their buckets are less to read than the filter. */
    if (search->count * 8 > buckets)
        TRY(read_filter(search, run, &filter));
    for (size_t i = 0; i < search->count; i++) {
        uint32_t hash = entry_hash(search->wanted[i]);
        if (filter && (~filter[scale(hash, words)] & filter_bits(hash)))
            continue;
        size_t bucket = scale(hash, buckets);
        if (bucket != loaded)
            TRY(read_buckets(search->read, run, bucket, bucket, &search->bucket));
        loaded = bucket;
        search_bucket(search, run, search->wanted[i], newest);
    }
    TRY(buffer_status(&search->ages));
    return buffer_status(&search->indices);
}

static Status check_candidates(const Search *search, const Corpus *corpus, const Str *ids, IdVisitor visit,
                               void *context) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(block_free) Block block = {.corpus = corpus};
    const uint64_t *ages = BUFFER_ITEMS(&search->ages, uint64_t);
    size_t count = BUFFER_COUNT(&search->ages, uint64_t);
    uint32_t *order;
    bool *found;
    TRY(ALLOC(&scratch, order, count));
    TRY(ALLOC(&scratch, found, search->count));
    TRY(sort_by_key(ages, count, order));
    for (size_t i = 0; i < count; i++) {
        size_t index = BUFFER_ITEMS(&search->indices, uint32_t)[order[i]];
        int64_t sequence = corpus->sequence - (int64_t)ages[order[i]];
        if (found[index])
            continue;
        const Record *record;
        TRY(block_pick(&block, search->read, sequence, &record));
        found[index] = record && str_equal(record->id, ids[index]);
        if (found[index])
            TRY(visit(context, index, &block, record));
    }
    return STATUS_OK;
}

Status id_index_find(Transaction *read, const Corpus *corpus, const Str *ids, size_t count, IdVisitor visit,
                     void *context) {
    SCOPED(buffer_free) Buffer runs = {0};
    TRY(list_runs(read, corpus, &runs));
    if (!runs.length || !count)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(search_free) Search search = {.read = read, .count = count};
    TRY(ALLOC(&scratch, search.wanted, count));
    for (size_t i = 0; i < count; i++)
        search.wanted[i] = (uint64_t)hash_id(corpus, ids[i]) << 32 | i;
    TRY(sort_entries(search.wanted, count));
    for (size_t r = 0; r < BUFFER_COUNT(&runs, IdRun); r++)
        TRY(search_run(&search, &BUFFER_ITEMS(&runs, IdRun)[r], corpus->sequence));
    return check_candidates(&search, corpus, ids, visit, context);
}

static Status write_run(Transaction *write, const Corpus *corpus, const IdRun *run, const uint64_t *entries) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t words = word_count(run), buckets = bucket_count(run);
    uint64_t *filter;
    TRY(ALLOC(&scratch, filter, words));
    for (size_t i = 0; i < run->count; i++)
        filter[scale(entry_hash(entries[i]), words)] |= filter_bits(entry_hash(entries[i]));
    TRY(EXECUTE(write, "INSERT INTO id_runs (corpus, first, last, count, filter) VALUES (?, ?, ?, ?, ?)",
                INT(corpus->id), INT(run->first), INT(run->last), INT(run->count),
                BLOB(filter, words * sizeof *filter)));
    int64_t id = sql_inserted_id(write);
    /* The number may have been that of a run which was rolled back. */
    for (size_t i = 0; i < KEPT_FILTERS; i++)
        if (write->database->filters[i].run == id)
            write->database->filters[i].run = 0;
    size_t base = (size_t)id * BUCKET_STRIDE;
    for (size_t begin = 0, end = 0; begin < run->count; begin = end) {
        size_t bucket = scale(entry_hash(entries[begin]), buckets);
        while (end < run->count && scale(entry_hash(entries[end]), buckets) == bucket)
            end++;
        TRY(EXECUTE(write, "INSERT INTO id_buckets VALUES (?, ?)", INT(base + bucket),
                    BLOB(entries + begin, (end - begin) * sizeof *entries)));
    }
    return STATUS_OK;
}

static IdRun join(const IdRun *a, const IdRun *b) {
    return (IdRun){.first = a->first < b->first ? a->first : b->first,
                   .last = a->last > b->last ? a->last : b->last,
                   .count = a->count + b->count};
}

/* Moves a stored run's entries into those of `run`. */
static Status absorb(Transaction *write, const IdRun *older, IdRun *run, Buffer *entries) {
    SCOPED(buffer_free) Buffer stored = {0};
    TRY(read_buckets(write, older, 0, BUCKET_STRIDE - 1, &stored));
    if (BUFFER_COUNT(&stored, uint64_t) != older->count)
        return sql_status(write, SQLITE_CORRUPT);
    if (!buffer_extend(entries, stored.length))
        return STATUS_NO_MEMORY;
    IdRun joined = join(older, run);
    uint64_t *merged = BUFFER_ITEMS(entries, uint64_t);
    const uint64_t *others = BUFFER_ITEMS(&stored, uint64_t);
    uint64_t own_shift = (uint64_t)(run->first - joined.first),
             other_shift = (uint64_t)(older->first - joined.first);
    for (size_t own = run->count, other = older->count; own + other > 0;) {
        bool take_own =
            other == 0 || (own > 0 && merged[own - 1] + own_shift > others[other - 1] + other_shift);
        uint64_t entry = take_own ? merged[--own] + own_shift : others[--other] + other_shift;
        merged[own + other] = entry;
    }
    *run = joined;
    return EXECUTE(write, "DELETE FROM id_runs WHERE id = ?", INT(older->id));
}

Status id_index_add(Transaction *write, const Corpus *corpus, const Str *ids, const int64_t *sequences,
                    size_t count, int64_t sealed) {
    if (count == 0)
        return STATUS_OK;
    IdRun run = {.first = INT64_MAX};
    for (size_t i = 0; i < count; i++)
        run = join(&run, &(IdRun){.first = sequences[i], .last = sequences[i], .count = 1});
    SCOPED(buffer_free) Buffer entries = {0};
    uint64_t *added = buffer_extend(&entries, count * sizeof *added);
    if (!added)
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        added[i] = (uint64_t)hash_id(corpus, ids[i]) << 32 | (uint64_t)(sequences[i] - run.first);
    TRY(sort_entries(added, count));

    SCOPED(buffer_free) Buffer runs = {0};
    TRY(list_runs(write, corpus, &runs));
    for (size_t r = BUFFER_COUNT(&runs, IdRun); r-- > 0;) {
        const IdRun *older = &BUFFER_ITEMS(&runs, IdRun)[r];
        IdRun joined = join(older, &run);
        if (older->id <= sealed || older->count > run.count + run.count / 2 || joined.count > RUN_LIMIT ||
            joined.last - joined.first > UINT32_MAX)
            break;
        TRY(absorb(write, older, &run, &entries));
    }
    return write_run(write, corpus, &run, BUFFER_ITEMS(&entries, uint64_t));
}
