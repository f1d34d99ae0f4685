/* Documents into a Dataset. Each chunk of blocks gets a DatasetBuilder, and these are joined in order. */
#include "kindred/base/sort.h"
#include "kindred/document/derived.h"
#include "load_in_place.h"
#include "parallel_scan.h"

typedef struct {
    _Alignas(64) DatasetBuilder *builder; /* aligned so that two threads' pieces share no cache line */
    Buffer sequences;
} Piece;

typedef struct {
    const Scan *scan;
    const DatasetParts *parts;
    const SequenceList *among; /* NULL for all */
    Buffer blocks;             /* BlockInfo */
    int64_t *sequences;        /* of the dataset, in `arena` */
    Piece *pieces;
    size_t piece_count;
    Arena arena;
} Loading;

static void piece_free(Piece *piece) {
    dataset_builder_free(&piece->builder);
    buffer_free(&piece->sequences);
}

static void loading_free(Loading *loading) {
    for (size_t i = 0; i < loading->piece_count; i++)
        piece_free(&loading->pieces[i]);
    buffer_free(&loading->blocks);
    arena_free(&loading->arena);
}

size_t sequence_place(const SequenceList *among, int64_t sequence) {
    return count_below(among->items, among->count, sequence);
}

static void drop_other_blocks(const SequenceList *among, Buffer *list) {
    BlockInfo *blocks = BUFFER_ITEMS(list, BlockInfo);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(list, BlockInfo); i++) {
        size_t place = sequence_place(among, blocks[i].first);
        if (place < among->count && among->items[place] <= blocks[i].last)
            blocks[kept++] = blocks[i];
    }
    list->length = kept * sizeof *blocks;
}

static void drop_other_records(const SequenceList *among, Block *block) {
    Record *records = BUFFER_ITEMS(&block->records, Record);
    size_t kept = 0, place = sequence_place(among, block->info.first);
    for (size_t i = 0; i < BUFFER_COUNT(&block->records, Record); i++) {
        int64_t sequence = block->info.first + (int64_t)records[i].ordinal;
        while (place < among->count && among->items[place] < sequence)
            place++;
        if (place < among->count && among->items[place] == sequence)
            records[kept++] = records[i];
    }
    block->records.length = kept * sizeof *records;
}

static Status feed(void *context, const StoredDocument *stored, UNUSED bool *stop) {
    Piece *piece = context;
    BUFFER_PUSH(&piece->sequences, int64_t, stored->sequence);
    return dataset_builder_add(piece->builder, &stored->document);
}

static Status feed_block(void *context, Chunk chunk, UNUSED size_t index, Block *block) {
    const Loading *loading = context;
    const DatasetParts *parts = loading->parts;
    Piece *piece = &loading->pieces[chunk.index];
    if (!piece->builder)
        TRY(dataset_builder_create(parts, 0, &piece->builder));
    if (loading->among)
        drop_other_records(loading->among, block);
    bool whole = parts->column_count || parts->counts || parts->vectors;
    TRY(block_visit(block, loading->scan, whole, feed, piece, &(bool){false}));
    return buffer_status(&piece->sequences);
}

static Status join_pieces(Loading *loading, Arena *arena, Dataset *dataset) {
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    size_t count = 0, done = 0;
    for (size_t i = 0; i < loading->piece_count; i++)
        count += BUFFER_COUNT(&loading->pieces[i].sequences, int64_t);
    TRY(dataset_builder_create(loading->parts, count, &builder));
    TRY(ALLOC(&loading->arena, loading->sequences, count));
    for (Piece *piece = loading->pieces; piece < loading->pieces + loading->piece_count; piece++) {
        TRY(run_check(loading->scan->run));
        TRY(dataset_builder_absorb(builder, piece->builder));
        memcpy(loading->sequences + done, buffer_str(&piece->sequences).data, piece->sequences.length);
        done += BUFFER_COUNT(&piece->sequences, int64_t);
        piece_free(piece);
    }
    return dataset_builder_finish(builder, arena, dataset);
}

static Status load_in_pieces(Transaction *read, const Corpus *corpus, Loading *loading, Arena *arena,
                             Dataset *dataset) {
    TRY(parallel_scan_list(read, corpus, loading->scan, &loading->blocks));
    if (loading->among)
        drop_other_blocks(loading->among, &loading->blocks);
    size_t count = chunk_count(BUFFER_COUNT(&loading->blocks, BlockInfo), BLOCKS_PER_CHUNK);
    TRY(ALLOC(&loading->arena, loading->pieces, count));
    loading->piece_count = count;
    TRY(parallel_scan(read, corpus, loading->scan->run, &loading->blocks, feed_block, loading));
    return join_pieces(loading, arena, dataset);
}

Status documents_load(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                      Arena *arena, Dataset *dataset, int64_t **sequences) {
    SCOPED(interner_free) Interner names = {0};
    bool all = !scan->after && !scan->edited_from && (!scan->filter || filter_is_empty(scan->filter));
    bool in_place = all && !corpus->purging && !parts->counts;
    for (size_t c = 0; c < parts->column_count && in_place; c++) {
        uint32_t number;
        TRY(interner_add(&names, str_from(parts->columns[c].name), &number));
        in_place = !parts->columns[c].categorical && number == c &&
                   derived_find(str_from(parts->columns[c].name), corpus->shadowed) == NOT_DERIVED;
    }
    if (in_place)
        return load_in_place(read, corpus, scan, parts, &names, arena, dataset, sequences);
    SCOPED(loading_free) Loading loading = {scan, parts};
    TRY(load_in_pieces(read, corpus, &loading, arena, dataset));
    return sequences ? COPY(arena, *sequences, loading.sequences, dataset->count) : STATUS_OK;
}

Status documents_load_among(Transaction *read, const Corpus *corpus, const Scan *scan, SequenceList among,
                            const DatasetParts *parts, Arena *arena, Dataset *dataset, uint32_t **places) {
    SCOPED(loading_free) Loading loading = {scan, parts, &among};
    TRY(load_in_pieces(read, corpus, &loading, arena, dataset));
    TRY(ALLOC(arena, *places, dataset->count));
    for (uint32_t row = 0, place = 0; row < dataset->count; row++) {
        while (among.items[place] < loading.sequences[row])
            place++;
        (*places)[row] = place;
    }
    return STATUS_OK;
}
