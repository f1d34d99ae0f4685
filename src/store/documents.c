#include "kindred/store/documents.h"

#include "id_index.h"
#include "kindred/base/sort.h"
#include "kindred/document/versions.h"

Status documents_scan(Transaction *read, const Corpus *corpus, const Scan *scan, DocumentVisitor visit,
                      void *context) {
    SCOPED(block_free) Block block = {.corpus = corpus};
    SCOPED(query_end) Query blocks = blocks_select(read, corpus, scan);
    bool stop = false;
    for (BlockInfo info; !stop && blocks_next(&blocks, &info);) {
        if (scan->run)
            TRY(run_check(scan->run));
        TRY(block_read(&block, read, &info));
        TRY(block_parse(&block));
        TRY(block_visit(&block, scan, true, visit, context, &stop));
    }
    return blocks.status;
}

typedef struct {
    Arena *arena;
    StoredDocument *found;
    int64_t named; /* the block whose field names have been moved to the arena */
} Fetch;

static Status keep_names(Fetch *fetch, Block *block) {
    if (fetch->named == block->info.row)
        return STATUS_OK;
    Str *names = BUFFER_ITEMS(&block->reader.names, Str);
    for (size_t i = 0; i < BUFFER_COUNT(&block->reader.names, Str); i++)
        TRY(str_copy(fetch->arena, names[i], &names[i]));
    fetch->named = block->info.row;
    return STATUS_OK;
}

/* Decoding a copy of the record leaves only the arrays to be copied. */
static Status keep_document(void *context, size_t index, Block *block, const Record *record) {
    Fetch *fetch = context;
    Record copy = *record;
    TRY(keep_names(fetch, block));
    TRY(str_copy(fetch->arena, record->bytes, &copy.bytes));
    TRY(str_copy(fetch->arena, record->id, &copy.id));
    copy.rest = copy.bytes.data + (record->rest - record->bytes.data);
    TRY(block_decode(block, &copy, true, &fetch->found[index]));
    return document_keep_arrays(fetch->arena, &fetch->found[index].document);
}

Status documents_fetch(Transaction *read, const Corpus *corpus, const Str *ids, size_t count, Arena *arena,
                       StoredDocument *found) {
    for (size_t i = 0; i < count; i++)
        found[i] = (StoredDocument){.document.timestamp = TIME_NONE};
    return id_index_find(read, corpus, ids, count, keep_document, &(Fetch){arena, found});
}

typedef struct {
    int64_t *sequences, *times;
} Locations;

static Status note_location(void *context, size_t index, Block *block, const Record *record) {
    const Locations *locations = context;
    StoredDocument stored;
    TRY(block_decode(block, record, false, &stored));
    locations->sequences[index] = stored.sequence;
    locations->times[index] = stored_time(&stored);
    return STATUS_OK;
}

Status documents_locate(Transaction *read, const Corpus *corpus, const Str *ids, size_t count,
                        int64_t *sequences, int64_t *times) {
    return id_index_find(read, corpus, ids, count, note_location, &(Locations){sequences, times});
}

Status documents_pick(Transaction *read, const Corpus *corpus, const int64_t *sequences, size_t count,
                      PickVisitor visit, void *context) {
    SCOPED(block_free) Block block = {.corpus = corpus};
    for (size_t i = 0; i < count; i++) {
        const Record *record;
        TRY(block_pick(&block, read, sequences[i], &record));
        StoredDocument stored;
        if (!record)
            continue;
        TRY(block_decode(&block, record, true, &stored));
        TRY(visit(context, i, &stored));
    }
    return STATUS_OK;
}

Status documents_fetch_numbered(Transaction *read, const Corpus *corpus, const int64_t *sequences,
                                size_t count, Arena *arena, StoredDocument *found) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(block_free) Block block = {.corpus = corpus};
    Fetch fetch = {arena, found};
    uint32_t *order;
    TRY(ALLOC(&scratch, order, count));
    TRY(sort_by_key((const uint64_t *)sequences, count, order));
    for (size_t i = 0; i < count; i++) {
        found[order[i]] = (StoredDocument){.document.timestamp = TIME_NONE};
        const Record *record;
        TRY(block_pick(&block, read, sequences[order[i]], &record));
        if (record)
            TRY(keep_document(&fetch, order[i], &block, record));
    }
    return STATUS_OK;
}

Status documents_removed_since(Transaction *read, const Corpus *corpus, int64_t after, Arena *arena,
                               Removal **removals, size_t *count, bool *complete) {
    SCOPED(buffer_free) Buffer found = {0};
    SCOPED(query_end)
    Query query = QUERY(read,
                        "SELECT sequence, replaced, revised FROM removals "
                        "WHERE corpus = ?1 AND change > ?2 AND change <= ?3 AND sequence <= ?2",
                        INT(corpus->id), INT(after), INT(corpus->sequence));
    while (query_next(&query)) {
        Removal removal = {query_int(&query, 0), query_int(&query, 1), (unsigned)query_int(&query, 2)};
        BUFFER_PUSH(&found, Removal, removal);
    }
    TRY(query.status);
    *complete = after >= corpus->forgotten;
    *count = BUFFER_COUNT(&found, Removal);
    return BUFFER_FINISH(&found, arena, *removals);
}
