/* The blocks table. */
#pragma once

#include "block_format.h"
#include "kindred/store/documents.h"
#include "sql.h"

/* Large enough that a scan's cost is the bytes, small enough to read or rewrite for one document. */
enum { BLOCK_BYTES = 32 << 10 };

typedef struct {
    int64_t row;
    int64_t first, last; /* sequence numbers */
    size_t count;
    int64_t earliest, latest;
    int64_t arrived_at; /* of the documents that carry no arrival of their own */
    int64_t edited;     /* the change that wrote this version of it, or 0 */
} BlockInfo;

/* What block_info_of() reads, all of it from an index. */
#define BLOCK_COLUMNS "id, first, last, count, edited"
enum { BLOCK_COLUMN_COUNT = 5 };
BlockInfo block_info_of(const Query *row);

/* Widens `earliest` and `latest` for a document's timestamp, or else its arrival, and counts it. */
void block_info_add(BlockInfo *info, int64_t time);

/* Replaces the block at `info->row`, or adds one if that is 0. */
Status blocks_put(Transaction *write, int64_t corpus, const BlockInfo *info, Str bytes);

/* The blocks that may have documents for the scan, in order, for blocks_next(). */
Query blocks_select(Transaction *read, const Corpus *corpus, const Scan *scan);
bool blocks_next(Query *blocks, BlockInfo *info);

/* One block at a time, in memory. Starts with `corpus` set and the rest 0. */
typedef struct {
    const Corpus *corpus;
    BlockInfo info;
    int64_t checksum;
    Buffer bytes;
    Buffer removed; /* int64_t: the sequence numbers that await purging */
    Buffer records; /* Record: the documents that are there, in order */
    Buffer dropped; /* Record: those in `removed` */
    BlockReader reader;
    sqlite3_blob *blob; /* this and `piece` are block_pick()'s */
    size_t piece;
} Block;

/* Two steps, since only the first needs the connection. */
Status block_read(Block *block, Transaction *read, const BlockInfo *info);
Status block_parse(Block *block);

/* Loads the block that spans `sequence`, unless it is loaded. Without one, `info.row` is 0. */
Status block_seek(Block *block, Transaction *read, int64_t sequence);

/* Reads little more than the document, which is NULL if there is none. `records` is then only its neighbours,
 * so use the Block for nothing else, and free it before the transaction ends. */
Status block_pick(Block *block, Transaction *read, int64_t sequence, const Record **record);

/* NULL when the block has no such document. */
const Record *block_find(const Block *block, int64_t sequence);

Status block_decode(Block *block, const Record *record, bool whole, StoredDocument *stored);

/* Visits the block's documents that belong to the scan. Unless `whole`, they may end after the text. */
Status block_visit(Block *block, const Scan *scan, bool whole, DocumentVisitor visit, void *context,
                   bool *stop);

void block_free(Block *block);

/* A block being written again. It names only the fields that its documents still have. */
typedef struct {
    const Schema *schema;
    BlockInfo info;
    BlockWriter writer;
    Buffer numbers;
} BlockDraft;

/* Empty, in the place of `block`. */
BlockDraft block_draft_of(const Block *block, const Schema *schema);

/* In order of sequence. */
Status block_draft_add(BlockDraft *draft, const StoredDocument *stored);
Status block_draft_add_all(BlockDraft *draft, Block *block);
Status block_draft_put(BlockDraft *draft, Transaction *write, int64_t corpus);
void block_draft_free(BlockDraft *draft);
