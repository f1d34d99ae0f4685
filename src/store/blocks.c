#include "blocks.h"

#include "corpus_totals.h"

#include <stdlib.h>

#define SELECT_BLOCKS "SELECT id, first, last, count, edited FROM blocks AS b "

/* A block has two published versions only while the change that edited it is being purged. */
#define IN_SCAN                                                                                              \
    "corpus = ?1 AND last > ?2 AND last <= ?3 AND latest >= ?4 AND earliest < ?5 AND edited <= ?3 "          \
    "AND edited >= ?7 AND NOT (?6 AND EXISTS "                                                               \
    "(SELECT 1 FROM blocks WHERE corpus = ?1 AND last = b.last AND edited = ?6 AND edited > b.edited)) "     \
    "ORDER BY last"

void block_info_add(BlockInfo *info, int64_t timestamp) {
    int64_t time = timestamp == TIME_NONE ? info->arrived_at : timestamp;
    if (info->count == 0 || time < info->earliest)
        info->earliest = time;
    if (info->count == 0 || time > info->latest)
        info->latest = time;
    info->count++;
}

Status blocks_put(Transaction *write, int64_t corpus, const BlockInfo *info, Str bytes) {
    return EXECUTE(write, "INSERT OR REPLACE INTO blocks VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   INT(info->row), INT(corpus), INT(info->first), INT(info->last), INT(info->count),
                   INT(info->earliest), INT(info->latest), INT(info->arrived_at), INT(str_hash(bytes, 0)),
                   BLOB(bytes.data, bytes.length), INT(info->edited));
}

Query blocks_select(Transaction *read, const Corpus *corpus, const Scan *scan) {
    const Filter *filter = scan->filter;
    return QUERY(read,
                 scan->edited_from ? SELECT_BLOCKS "INDEXED BY blocks_edited WHERE edited AND " IN_SCAN
                                   : SELECT_BLOCKS "INDEXED BY blocks_in_order WHERE " IN_SCAN,
                 INT(corpus->id), INT(scan->after), INT(corpus->sequence),
                 INT(filter ? filter->from : TIME_NONE),
                 INT(filter && filter->to != TIME_NONE ? filter->to : INT64_MAX), INT(corpus->purging),
                 INT(scan->edited_from));
}

bool blocks_next(Query *blocks, BlockInfo *info) {
    if (!query_next(blocks))
        return false;
    *info = (BlockInfo){query_int(blocks, 0), query_int(blocks, 1), query_int(blocks, 2),
                        (size_t)query_int(blocks, 3), .edited = query_int(blocks, 4)};
    return true;
}

static Status read_removed(Block *block, Transaction *read) {
    SCOPED(query_end)
    Query query = QUERY(read,
                        "SELECT sequence FROM removals WHERE corpus = ? AND change = ? "
                        "AND sequence BETWEEN ? AND ? AND NOT revised ORDER BY sequence",
                        INT(block->corpus->id), INT(block->corpus->purging), INT(block->info.first),
                        INT(block->info.last));
    while (query_next(&query))
        BUFFER_PUSH(&block->removed, int64_t, query_int(&query, 0));
    TRY(query.status);
    return buffer_status(&block->removed);
}

Status block_read(Block *block, Transaction *read, const BlockInfo *info) {
    block->info = *info;
    block->bytes.length = block->removed.length = 0;
    /* Opening a blob saves a copy, but costs more than all else about the block of a one-document upload. */
    SCOPED(query_end)
    Query query = QUERY(read,
                        "SELECT arrived_at, checksum, length(bytes), iif(length(bytes) < 8000, bytes, NULL) "
                        "FROM blocks WHERE id = ?",
                        INT(info->row));
    if (!query_next(&query))
        return query.status != STATUS_OK ? query.status : sql_status(read, SQLITE_CORRUPT);
    block->info.arrived_at = query_int(&query, 0);
    block->checksum = query_int(&query, 1);
    size_t size = (size_t)query_int(&query, 2);
    Str small = query_str(&query, 3);
    TRY(query.status);
    if (!buffer_extend(&block->bytes, size))
        return STATUS_NO_MEMORY;
    if (small.data)
        memcpy(block->bytes.data, small.data, size);
    else
        TRY(sql_read_blob(read, "blocks", "bytes", info->row, block->bytes.data, size));
    return block->corpus->purging ? read_removed(block, read) : STATUS_OK;
}

Status block_parse(Block *block) {
    if ((int64_t)str_hash(buffer_str(&block->bytes), 0) != block->checksum)
        return FAIL(STATUS_DAMAGED, "damaged", "Some documents of corpus `%s` are damaged. Restore a backup.",
                    block->corpus->name);
    block->records.length = block->dropped.length = 0;
    TRY(block_reader_open(&block->reader, buffer_str(&block->bytes)));
    const int64_t *removed = BUFFER_ITEMS(&block->removed, int64_t);
    size_t next = 0, count = BUFFER_COUNT(&block->removed, int64_t);
    for (Record record; block_reader_next(&block->reader, &record);) {
        int64_t sequence = block->info.first + (int64_t)record.ordinal;
        while (next < count && removed[next] < sequence)
            next++;
        bool gone = next < count && removed[next] == sequence;
        buffer_append(gone ? &block->dropped : &block->records, &record, sizeof record);
    }
    TRY(buffer_status(&block->dropped));
    return buffer_status(&block->records);
}

Status block_seek(Block *block, Transaction *read, int64_t sequence) {
    if (block->info.row && block->info.first <= sequence && sequence <= block->info.last)
        return STATUS_OK;
    SCOPED(query_end)
    Query query = QUERY(read,
                        SELECT_BLOCKS
                        "WHERE corpus = ? AND last >= ? AND edited <= ? ORDER BY last, edited DESC LIMIT 1",
                        INT(block->corpus->id), INT(sequence), INT(block->corpus->sequence));
    BlockInfo info;
    if (!blocks_next(&query, &info) || info.first > sequence) {
        block->info.row = 0;
        return query.status;
    }
    TRY(block_read(block, read, &info));
    return block_parse(block);
}

static int compare_ordinal(const void *wanted, const void *record) {
    size_t a = *(const size_t *)wanted, b = ((const Record *)record)->ordinal;
    return (a > b) - (a < b);
}

const Record *block_find(const Block *block, int64_t sequence) {
    if (!block->info.row || !block->records.length)
        return NULL;
    size_t ordinal = (size_t)(sequence - block->info.first);
    return bsearch(&ordinal, block->records.data, BUFFER_COUNT(&block->records, Record), sizeof(Record),
                   compare_ordinal);
}

Status block_decode(Block *block, const Record *record, bool whole, StoredDocument *stored) {
    stored->sequence = block->info.first + (int64_t)record->ordinal;
    stored->arrived_at = block->info.arrived_at;
    TRY(block_reader_decode(&block->reader, record, whole, &stored->document));
    stored->document.shadowed = block->corpus->shadowed;
    stored->undated = stored->document.timestamp == TIME_NONE;
    return STATUS_OK;
}

Status block_visit(Block *block, const Scan *scan, bool whole, DocumentVisitor visit, void *context,
                   bool *stop) {
    const Filter *filter = scan->filter && !filter_is_empty(scan->filter) ? scan->filter : NULL;
    whole = whole || (filter && filter->where_count);
    const Record *records = BUFFER_ITEMS(&block->records, Record);
    for (size_t i = 0; i < BUFFER_COUNT(&block->records, Record) && !*stop; i++) {
        if (block->info.first + (int64_t)records[i].ordinal <= scan->after)
            continue;
        StoredDocument stored;
        TRY(block_decode(block, &records[i], whole, &stored));
        if (scan->date_by_arrival)
            stored.document.timestamp = stored_time(&stored);
        bool matches = true;
        if (filter)
            TRY(filter_matches(filter, &stored.document, &matches));
        if (matches)
            TRY(visit(context, &stored, stop));
    }
    return STATUS_OK;
}

void block_free(Block *block) {
    buffer_free(&block->bytes);
    buffer_free(&block->removed);
    buffer_free(&block->records);
    buffer_free(&block->dropped);
    block_reader_free(&block->reader);
}

BlockDraft block_draft_of(const Block *block, const Schema *schema) {
    BlockDraft draft = {schema, block->info};
    draft.info.count = 0;
    return draft;
}

Status block_draft_add(BlockDraft *draft, const StoredDocument *stored) {
    TRY(number_fields(draft->schema, &stored->document, &draft->numbers));
    block_info_add(&draft->info, stored->document.timestamp);
    draft->writer.count = (size_t)(stored->sequence - draft->info.first);
    return block_writer_add(&draft->writer, &stored->document, BUFFER_ITEMS(&draft->numbers, uint32_t));
}

Status block_draft_put(BlockDraft *draft, Transaction *write, int64_t corpus) {
    SCOPED(buffer_free) Buffer bytes = {0};
    block_writer_finish(&draft->writer, &bytes);
    TRY(buffer_status(&bytes));
    return blocks_put(write, corpus, &draft->info, buffer_str(&bytes));
}

void block_draft_free(BlockDraft *draft) {
    block_writer_free(&draft->writer);
    buffer_free(&draft->numbers);
}
