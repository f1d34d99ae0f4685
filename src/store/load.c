/* Documents into a Dataset.
 *
 * When all of a corpus is wanted and nothing has to be numbered (terms, categories), each document's row is
 * known beforehand, so threads decode blocks straight into place. Otherwise one thread feeds a
 * DatasetBuilder. */
#include "blocks.h"
#include "connection.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>

enum { BLOCKS_PER_CHUNK = 32, STRING_BYTES = 256 << 10 };

typedef struct {
    DatasetBuilder *builder;
    Buffer *sequences;
} Feeding;

static Status feed(void *context, const StoredDocument *stored, __attribute__((unused)) bool *stop) {
    Feeding *feeding = context;
    if (feeding->sequences)
        BUFFER_PUSH(feeding->sequences, int64_t, stored->sequence);
    return dataset_builder_add(feeding->builder, &stored->document);
}

static Status load_in_turn(Transaction *read, const Corpus *corpus, const Scan *scan,
                           const DatasetParts *parts, size_t expected, Arena *arena, Dataset *dataset,
                           int64_t **sequences) {
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    SCOPED(buffer_free) Buffer numbers = {0};
    TRY(dataset_builder_create(parts, expected, &builder));
    TRY(documents_scan(read, corpus, scan, feed, &(Feeding){builder, sequences ? &numbers : NULL}));
    if (sequences)
        TRY(BUFFER_FINISH(&numbers, arena, *sequences));
    return dataset_builder_finish(builder, arena, dataset);
}

typedef struct Loading Loading;

typedef struct {
    _Alignas(64) const Loading *loading; /* aligned so that two threads' loaders share no cache line */
    Transaction *read;                   /* its own, if one could be had that sees the same documents */
    bool tried_to_connect;
    Block block;
    Buffer targets; /* double *: for each of the block's field names, its column or NULL */
    Arena strings;
    char *spare;
    size_t spare_size;
} Loader;

struct Loading {
    Transaction *read;
    pthread_mutex_t lock; /* for sharing `read` */
    const Corpus *corpus;
    const Scan *scan;
    Interner column_names;
    Buffer blocks; /* BlockInfo */
    Buffer starts; /* size_t: each block's first row */
    Dataset *dataset;
    int64_t *sequences;
    Loader *loaders;
    size_t loader_count;
};

static void loading_free(Loading *loading) {
    for (size_t i = 0; i < loading->loader_count; i++) {
        transaction_end(&loading->loaders[i].read);
        block_free(&loading->loaders[i].block);
        buffer_free(&loading->loaders[i].targets);
        arena_free(&loading->loaders[i].strings);
    }
    interner_free(&loading->column_names);
    buffer_free(&loading->blocks);
    buffer_free(&loading->starts);
}

/* The copy ends in a NUL, since an arena's bytes come zeroed. */
static Status keep_string(Loader *loader, Str text, Str *kept) {
    if (!text.data)
        return STATUS_OK;
    if (loader->spare_size <= text.length) {
        size_t size = text.length + min_size(STRING_BYTES, loader->strings.size + loader->block.bytes.length);
        TRY(ALLOC(&loader->strings, loader->spare, size));
        loader->spare_size = size;
    }
    *kept = (Str){memcpy(loader->spare, text.data, text.length), text.length};
    loader->spare += text.length + 1;
    loader->spare_size -= text.length + 1;
    return STATUS_OK;
}

static Status place(Loader *loader, const Record *record, size_t row) {
    const Dataset *dataset = loader->loading->dataset;
    size_t dimensions = dataset->dimensions;
    Block *block = &loader->block;
    Document document;
    TRY(dataset->column_count || dimensions
            ? block_reader_scatter(&block->reader, record, BUFFER_ITEMS(&loader->targets, double *), row,
                                   &document)
            : block_reader_decode(&block->reader, record, false, &document));
    if (loader->loading->sequences)
        loader->loading->sequences[row] = block->info.first + (int64_t)record->ordinal;
    if (dataset->timestamps)
        dataset->timestamps[row] = document.timestamp;
    if (dimensions && document.dimensions == dimensions)
        memcpy(dataset->vectors + row * dimensions, document.vector, dimensions * sizeof(float));
    else if (dimensions)
        dataset->vectors[row * dimensions] = NAN;
    if (dataset->texts)
        TRY(keep_string(loader, document.text, &dataset->texts[row]));
    return keep_string(loader, document.id, &dataset->ids[row]);
}

static Status place_block(Loader *loader, size_t start) {
    const Loading *loading = loader->loading;
    const Dataset *dataset = loading->dataset;
    Block *block = &loader->block;
    TRY(block_parse(block));
    if (BUFFER_COUNT(&block->records, Record) != block->info.count)
        return FAIL(STATUS_DAMAGED, "damaged", "Corpus `%s` is damaged. Restore a backup.",
                    loading->corpus->name);
    loader->targets.length = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&block->reader.names, Str); i++) {
        uint32_t column = interner_find(&loading->column_names, BUFFER_ITEMS(&block->reader.names, Str)[i]);
        BUFFER_PUSH(&loader->targets, double *,
                    column == INTERNER_ABSENT ? NULL : dataset->columns[column].numbers);
    }
    TRY(buffer_status(&loader->targets));
    for (size_t c = 0; c < dataset->column_count; c++)
        for (size_t row = start, end = start + block->info.count; row < end; row++)
            dataset->columns[c].numbers[row] = NAN;
    for (size_t i = 0; i < block->info.count; i++)
        TRY(place(loader, &BUFFER_ITEMS(&block->records, Record)[i], start + i));
    return STATUS_OK;
}

/* A snapshot cannot be shared, but a later one holds the same blocks unless the corpus has changed. */
static void try_to_connect(Loader *loader) {
    const Corpus *corpus = loader->loading->corpus;
    int64_t same = 0;
    loader->tried_to_connect = true;
    if (transaction_read(loader->loading->read->database, &loader->read) == STATUS_OK)
        (void)query_single(QUERY(loader->read, "SELECT sequence = ? FROM corpora WHERE id = ?",
                                 INT(corpus->sequence), INT(corpus->id)),
                           &same);
    if (!same)
        transaction_end(&loader->read);
}

static Status read_block(Loading *loading, Loader *loader, const BlockInfo *info) {
    if (loader->read)
        return block_read(&loader->block, loader->read, info);
    pthread_mutex_lock(&loading->lock);
    Status status = block_read(&loader->block, loading->read, info);
    pthread_mutex_unlock(&loading->lock);
    return status;
}

static Status load_chunk(void *context, Chunk chunk) {
    Loading *loading = context;
    Loader *loader = &loading->loaders[chunk.worker];
    if (chunk.worker > 0 && !loader->tried_to_connect)
        try_to_connect(loader);
    for (size_t b = chunk.begin; b < chunk.end; b++) {
        TRY(read_block(loading, loader, &BUFFER_ITEMS(&loading->blocks, BlockInfo)[b]));
        TRY(place_block(loader, BUFFER_ITEMS(&loading->starts, size_t)[b]));
    }
    return STATUS_OK;
}

static Status list_blocks(Loading *loading, size_t *rows) {
    SCOPED(query_end) Query blocks = blocks_select(loading->read, loading->corpus, loading->scan);
    for (BlockInfo info; blocks_next(&blocks, &info); *rows += info.count) {
        buffer_append(&loading->blocks, &info, sizeof info);
        BUFFER_PUSH(&loading->starts, size_t, *rows);
    }
    TRY(blocks.status);
    TRY(buffer_status(&loading->blocks));
    return buffer_status(&loading->starts);
}

static Status allocate(const DatasetParts *parts, Arena *arena, Dataset *dataset) {
    TRY(ALLOC(arena, dataset->ids, dataset->count));
    if (parts->texts)
        TRY(ALLOC(arena, dataset->texts, dataset->count));
    if (parts->timestamps)
        TRY(ALLOC(arena, dataset->timestamps, dataset->count));
    if (parts->vectors)
        TRY(ALLOC(arena, dataset->vectors, dataset->count * dataset->dimensions));
    if (parts->column_count)
        TRY(ALLOC(arena, dataset->columns, parts->column_count));
    for (size_t c = 0; c < parts->column_count; c++) {
        const char *name = parts->columns[c].name;
        TRY(COPY(arena, dataset->columns[c].name, name, strlen(name) + 1));
        TRY(ALLOC(arena, dataset->columns[c].numbers, dataset->count));
    }
    return STATUS_OK;
}

static Status load_in_place(Loading *loading, const DatasetParts *parts, Arena *arena, int64_t **sequences) {
    Dataset *dataset = loading->dataset;
    *dataset = (Dataset){.dimensions = parts->vectors ? loading->corpus->dimensions : 0,
                         .column_count = parts->column_count};
    TRY(list_blocks(loading, &dataset->count));
    TRY(allocate(parts, arena, dataset));
    if (sequences) {
        TRY(ALLOC(arena, loading->sequences, dataset->count));
        *sequences = loading->sequences;
    }
    const Run *run = loading->scan->run;
    TRY(ALLOC(arena, loading->loaders, run_threads(run)));
    for (; loading->loader_count < run_threads(run); loading->loader_count++)
        loading->loaders[loading->loader_count] = (Loader){loading, .block.corpus = loading->corpus};
    TRY(parallel_for(run, BUFFER_COUNT(&loading->blocks, BlockInfo), BLOCKS_PER_CHUNK, load_chunk, loading));
    for (size_t i = 0; i < loading->loader_count; i++)
        arena_absorb(arena, &loading->loaders[i].strings);
    return STATUS_OK;
}

Status documents_load(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                      Arena *arena, Dataset *dataset, int64_t **sequences) {
    SCOPED(loading_free)
    Loading loading = {read, PTHREAD_MUTEX_INITIALIZER, corpus, scan, .dataset = dataset};
    bool all = !scan->after && (!scan->filter || filter_is_empty(scan->filter));
    bool in_place = all && !corpus->purging && !scan->date_by_arrival && !parts->counts;
    for (size_t c = 0; c < parts->column_count && in_place; c++) {
        uint32_t number;
        TRY(interner_add(&loading.column_names, str_from(parts->columns[c].name), &number));
        in_place = !parts->columns[c].categorical && number == c;
    }
    return in_place ? load_in_place(&loading, parts, arena, sequences)
                    : load_in_turn(read, corpus, scan, parts, all ? corpus->documents : 0, arena, dataset,
                                   sequences);
}
