#include "load_in_place.h"

#include "kindred/base/numbers.h"
#include "parallel_scan.h"

#include <math.h>

enum { STRING_BYTES = 256 << 10 };

typedef struct {
    _Alignas(64) Arena strings; /* aligned so that two threads' loaders share no cache line */
    char *spare;
    size_t spare_size;
    Buffer targets; /* double *: for each of the block's field names, its column or NULL */
} Loader;

typedef struct {
    const Scan *scan;
    const Interner *column_names;
    size_t *starts; /* each block's first row */
    Dataset *dataset;
    int64_t *sequences;
    Loader *loaders;
} Loading;

/* The copy ends in a NUL, since an arena's bytes come zeroed. */
static Status keep_string(Loader *loader, const Block *block, Str text, Str *kept) {
    if (!text.data)
        return STATUS_OK;
    if (loader->spare_size <= text.length) {
        size_t size = text.length + min_size(STRING_BYTES, loader->strings.size + block->bytes.length);
        TRY(ALLOC(&loader->strings, loader->spare, size));
        loader->spare_size = size;
    }
    *kept = (Str){memcpy(loader->spare, text.data, text.length), text.length};
    loader->spare += text.length + 1;
    loader->spare_size -= text.length + 1;
    return STATUS_OK;
}

static Status place(const Loading *loading, Loader *loader, Block *block, const Record *record, size_t row) {
    const Dataset *dataset = loading->dataset;
    size_t dimensions = dataset->dimensions;
    Document document;
    TRY(dataset->column_count || dimensions
            ? block_reader_scatter(&block->reader, record, BUFFER_ITEMS(&loader->targets, double *), row,
                                   &document)
            : block_reader_decode(&block->reader, record, false, &document));
    if (loading->sequences)
        loading->sequences[row] = block->info.first + (int64_t)record->ordinal;
    if (dataset->timestamps)
        dataset->timestamps[row] = loading->scan->date_by_arrival && document.timestamp == TIME_NONE
                                       ? record_arrival(record, block->info.arrived_at)
                                       : document.timestamp;
    if (dimensions && document.dimensions == dimensions)
        memcpy(dataset->vectors + row * dimensions, document.vector, dimensions * sizeof(float));
    else if (dimensions)
        dataset->vectors[row * dimensions] = NAN;
    if (dataset->texts)
        TRY(keep_string(loader, block, document.text, &dataset->texts[row]));
    return dataset->ids ? keep_string(loader, block, document.id, &dataset->ids[row]) : STATUS_OK;
}

static Status place_block(void *context, Chunk chunk, size_t index, Block *block) {
    const Loading *loading = context;
    const Dataset *dataset = loading->dataset;
    Loader *loader = &loading->loaders[chunk.worker];
    size_t start = loading->starts[index];
    if (BUFFER_COUNT(&block->records, Record) != block->info.count)
        return FAIL(STATUS_DAMAGED, "damaged", "Corpus `%s` is damaged. Restore a backup.",
                    block->corpus->name);
    loader->targets.length = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&block->reader.names, Str); i++) {
        uint32_t column = interner_find(loading->column_names, BUFFER_ITEMS(&block->reader.names, Str)[i]);
        BUFFER_PUSH(&loader->targets, double *,
                    column == INTERNER_ABSENT ? NULL : dataset->columns[column].numbers);
    }
    TRY(buffer_status(&loader->targets));
    for (size_t c = 0; c < dataset->column_count; c++)
        for (size_t row = start, end = start + block->info.count; row < end; row++)
            dataset->columns[c].numbers[row] = NAN;
    for (size_t i = 0; i < block->info.count; i++)
        TRY(place(loading, loader, block, &BUFFER_ITEMS(&block->records, Record)[i], start + i));
    return STATUS_OK;
}

static Status allocate(const DatasetParts *parts, Arena *arena, Dataset *dataset) {
    if (!parts->without_ids)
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

Status load_in_place(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                     const Interner *names, Arena *arena, Dataset *dataset, int64_t **sequences) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer blocks = {0};
    Loading loading = {scan, names, .dataset = dataset};
    *dataset =
        (Dataset){.dimensions = parts->vectors ? corpus->dimensions : 0, .column_count = parts->column_count};
    TRY(parallel_scan_list(read, corpus, scan, &blocks));
    TRY(ALLOC(&scratch, loading.starts, BUFFER_COUNT(&blocks, BlockInfo)));
    for (size_t i = 0; i < BUFFER_COUNT(&blocks, BlockInfo); i++) {
        loading.starts[i] = dataset->count;
        dataset->count += BUFFER_ITEMS(&blocks, BlockInfo)[i].count;
    }
    TRY(allocate(parts, arena, dataset));
    if (sequences) {
        TRY(ALLOC(arena, loading.sequences, dataset->count));
        *sequences = loading.sequences;
    }
    TRY(ALLOC(&scratch, loading.loaders, run_threads(scan->run)));
    Status status = parallel_scan(read, corpus, scan->run, &blocks, place_block, &loading);
    for (size_t i = 0; i < run_threads(scan->run); i++) {
        arena_absorb(arena, &loading.loaders[i].strings);
        buffer_free(&loading.loaders[i].targets);
    }
    return status;
}
