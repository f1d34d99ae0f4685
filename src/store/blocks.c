#include "blocks.h"

#include "block_pieces.h"
#include "kindred/base/numbers.h"

#include <stdlib.h>

#define SELECT_BLOCKS "SELECT " BLOCK_COLUMNS " FROM blocks AS b "
#define CONTENT_COLUMNS "arrived_at, checksum, length(bytes)"
#define SPANNING "WHERE corpus = ? AND last >= ? AND edited <= ? ORDER BY last, edited DESC LIMIT 1"

/* A block has two published versions only while the change that edited it is being purged. */
#define IN_SCAN                                                                                              \
    "corpus = ?1 AND last > ?2 AND last <= ?3 AND latest >= ?4 AND earliest < ?5 AND edited <= ?3 "          \
    "AND edited >= ?7 AND NOT (?6 AND EXISTS "                                                               \
    "(SELECT 1 FROM blocks WHERE corpus = ?1 AND last = b.last AND edited = ?6 AND edited > b.edited)) "     \
    "ORDER BY last"

void block_info_add(BlockInfo *info, int64_t time) {
    if (info->count == 0 || time < info->earliest)
        info->earliest = time;
    if (info->count == 0 || time > info->latest)
        info->latest = time;
    info->count++;
}

Status blocks_put(Transaction *write, int64_t corpus, const BlockInfo *info, Str bytes) {
    SCOPED(buffer_free) Buffer scratch = {0};
    Str stored;
    TRY(pieces_wrap(bytes, &scratch, &stored));
    return EXECUTE(write, "INSERT OR REPLACE INTO blocks VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   INT(info->row), INT(corpus), INT(info->first), INT(info->last), INT(info->count),
                   INT(info->earliest), INT(info->latest), INT(info->arrived_at),
                   INT(pieces_head_checksum(stored)), BLOB(stored.data, stored.length), INT(info->edited));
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

BlockInfo block_info_of(const Query *row) {
    return (BlockInfo){query_int(row, 0), query_int(row, 1), query_int(row, 2), (size_t)query_int(row, 3),
                       .edited = query_int(row, 4)};
}

bool blocks_next(Query *blocks, BlockInfo *info) {
    if (!query_next(blocks))
        return false;
    *info = block_info_of(blocks);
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

/* Takes the CONTENT_COLUMNS, which start at `column`, and makes room for the bytes. */
static Status prepare(Block *block, const Query *row, int column) {
    block->info.arrived_at = query_int(row, column);
    block->checksum = query_int(row, column + 1);
    block->bytes.length = block->removed.length = 0;
    if (!buffer_extend(&block->bytes, (size_t)query_int(row, column + 2)))
        return STATUS_NO_MEMORY;
    return block->corpus->purging ? read_removed(block, row->transaction) : STATUS_OK;
}

Status block_read(Block *block, Transaction *read, const BlockInfo *info) {
    block->info = *info;
    /* Opening a blob saves a copy, but costs more than all else about the block of a one-document upload. */
    SCOPED(query_end)
    Query query = QUERY(
        read, "SELECT iif(length(bytes) < 8000, bytes, NULL), " CONTENT_COLUMNS " FROM blocks WHERE id = ?",
        INT(info->row));
    if (!query_next(&query))
        return query.status != STATUS_OK ? query.status : sql_status(read, SQLITE_CORRUPT);
    TRY(prepare(block, &query, 1));
    Str small = query_str(&query, 0);
    TRY(query.status);
    if (!small.data)
        return sql_read_blob(read, "blocks", "bytes", info->row, block->bytes.data, block->bytes.length);
    memcpy(block->bytes.data, small.data, block->bytes.length);
    return STATUS_OK;
}

static Status fail_damaged(const Block *block) {
    return FAIL(STATUS_DAMAGED, "damaged", "Some documents of corpus `%s` are damaged. Restore a backup.",
                block->corpus->name);
}

static Status open_head(Block *block) {
    Str stored = buffer_str(&block->bytes);
    if ((int64_t)pieces_head_checksum(stored) != block->checksum)
        return fail_damaged(block);
    size_t start = pieces_directory(stored).block_at;
    return block_reader_open(&block->reader, (Str){stored.data + start, stored.length - start});
}

/* Those that the reader has yet to give. */
static Status list_records(Block *block) {
    block->records.length = block->dropped.length = 0;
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

Status block_parse(Block *block) {
    Str stored = buffer_str(&block->bytes);
    TRY(open_head(block));
    for (size_t piece = 0, count = pieces_directory(stored).count; piece < count; piece++)
        if (!piece_is_sound(stored, piece))
            return fail_damaged(block);
    return list_records(block);
}

static bool spans(const Block *block, int64_t sequence) {
    return block->info.row && block->info.first <= sequence && sequence <= block->info.last;
}

Status block_seek(Block *block, Transaction *read, int64_t sequence) {
    if (spans(block, sequence))
        return STATUS_OK;
    SCOPED(query_end)
    Query query = QUERY(read, SELECT_BLOCKS SPANNING, INT(block->corpus->id), INT(sequence),
                        INT(block->corpus->sequence));
    BlockInfo info;
    if (!blocks_next(&query, &info) || info.first > sequence) {
        block->info.row = 0;
        return query.status;
    }
    TRY(block_read(block, read, &info));
    return block_parse(block);
}

static Status read_range(Block *block, Transaction *read, size_t start, size_t end) {
    return sql_read_blob_at(read, block->blob, start, block->bytes.data + start, end - start);
}

/* As block_seek(), but a block that has pieces is left without any. */
static Status seek_head(Block *block, Transaction *read, int64_t sequence) {
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT " BLOCK_COLUMNS ", " CONTENT_COLUMNS " FROM blocks " SPANNING,
                        INT(block->corpus->id), INT(sequence), INT(block->corpus->sequence));
    if (!blocks_next(&query, &block->info) || block->info.first > sequence) {
        block->info.row = 0;
        return query.status;
    }
    TRY(prepare(block, &query, BLOCK_COLUMN_COUNT));
    TRY(sql_open_blob(read, "blocks", "bytes", block->info.row, &block->blob));
    size_t lead = min_size(DIRECTORY_LEAD_BYTES, block->bytes.length);
    TRY(read_range(block, read, 0, lead));
    Directory directory = pieces_directory(buffer_str(&block->bytes));
    TRY(read_range(block, read, lead, directory.head_bytes));
    TRY(open_head(block));
    block->piece = directory.count ? SIZE_MAX : 0;
    return directory.count ? STATUS_OK : list_records(block);
}

static Status read_piece(Block *block, Transaction *read, size_t index) {
    Str stored = buffer_str(&block->bytes), piece = piece_bytes(stored, index);
    if (!piece.data)
        return fail_damaged(block);
    size_t start = (size_t)(piece.data - stored.data);
    TRY(read_range(block, read, start, start + piece.length));
    if (!piece_is_sound(stored, index))
        return fail_damaged(block);
    block->piece = index;
    block->reader.next = piece.data;
    block->reader.end = piece.data + piece.length;
    return list_records(block);
}

Status block_pick(Block *block, Transaction *read, int64_t sequence, const Record **record) {
    *record = NULL;
    if (!spans(block, sequence))
        TRY(seek_head(block, read, sequence));
    if (!block->info.row)
        return STATUS_OK;
    size_t piece = pieces_find(buffer_str(&block->bytes), (size_t)(sequence - block->info.first));
    if (piece != block->piece)
        TRY(read_piece(block, read, piece));
    *record = block_find(block, sequence);
    return STATUS_OK;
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
    stored->arrived_at = record_arrival(record, block->info.arrived_at);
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
    sqlite3_blob_close(block->blob);
    block->blob = NULL;
}
