/* An upload of a few documents leaves a small block, and a read pays for each block. So neighbours are
 * merged: by an upload, before it adds its own, and by upkeep where there is a backlog. No document or
 * sequence number changes, so this is not published; it only raises the corpus's `merged`, in the same
 * transaction. */
#include "change.h"

enum {
    MERGE_EVERY = 64, /* sequence numbers; so many blocks add a tenth of a millisecond to a scan */
    BLOCKS_PER_LOOK = 256,
    SMALL_BYTES = BLOCK_BYTES / 2,
};

typedef struct {
    BlockInfo info;
    size_t bytes;
} Sized;

static Status read_sized(Query *row, UNUSED Arena *arena, void *item) {
    *(Sized *)item = (Sized){block_info_of(row), (size_t)query_int(row, BLOCK_COLUMN_COUNT)};
    return STATUS_OK;
}

/* From the last block that has been looked at, which may have room for more. */
static Status list_blocks(const Change *change, Arena *arena, Sized **blocks, size_t *count) {
    Query query = QUERY(change->write,
                        "SELECT " BLOCK_COLUMNS ", length(bytes) FROM blocks INDEXED BY blocks_in_order "
                        "WHERE corpus = ?1 AND last >= "
                        "(SELECT ifnull(max(last), 0) FROM blocks WHERE corpus = ?1 AND last <= ?2) "
                        "ORDER BY last LIMIT ?3",
                        INT(change->corpus.id), INT(change->corpus.merged), INT(BLOCKS_PER_LOOK));
    return QUERY_ALL(query, read_sized, arena, *blocks, count);
}

/* How many of the blocks, from the first on, are to be one. */
static size_t count_joining(const Sized *blocks, size_t count) {
    size_t taken = 1;
    for (size_t bytes = blocks->bytes; taken < count && bytes < BLOCK_BYTES; bytes += blocks[taken++].bytes)
        if (blocks[taken].bytes >= SMALL_BYTES || blocks[taken].info.last - blocks->info.first > UINT32_MAX)
            break;
    return taken;
}

static Status draft_all(Change *change, const Sized *blocks, size_t count, BlockDraft *draft) {
    SCOPED(block_free) Block block = {.corpus = &change->corpus};
    for (size_t i = 0; i < count; i++) {
        TRY(block_read(&block, change->write, &blocks[i].info));
        TRY(block_parse(&block));
        if (i == 0)
            *draft = block_draft_of(&block, draft->schema);
        draft->info.last = block.info.last;
        if (block.info.edited > draft->info.edited)
            draft->info.edited = block.info.edited;
        TRY(block_draft_add_all(draft, &block));
        change->work += block.bytes.length + ROW_BYTES;
    }
    return STATUS_OK;
}

static Status merge(Change *change, const Schema *schema, const Sized *blocks, size_t count) {
    SCOPED(block_draft_free) BlockDraft draft = {schema};
    Status status = draft_all(change, blocks, count, &draft);
    /* Damage is left for a read to report, and must not stop uploads. */
    if (status != STATUS_OK)
        return status == STATUS_DAMAGED ? STATUS_OK : status;
    TRY(EXECUTE(change->write, "DELETE FROM blocks WHERE corpus = ? AND last BETWEEN ? AND ?",
                INT(change->corpus.id), INT(blocks->info.last), INT(draft.info.last)));
    draft.info.row = 0;
    return block_draft_put(&draft, change->write, change->corpus.id);
}

static bool is_due(const Corpus *corpus) {
    return corpus->sequence - corpus->merged >= MERGE_EVERY;
}

Status change_merge_blocks(Change *change) {
    Corpus *corpus = &change->corpus;
    if (!is_due(corpus))
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(schema_free) Schema schema = {0};
    Sized *blocks;
    size_t count;
    TRY(corpus_schema(corpus, &schema));
    TRY(list_blocks(change, &scratch, &blocks, &count));
    for (size_t done = 0, joining; done < count; done += joining)
        if ((joining = count_joining(blocks + done, count - done)) > 1)
            TRY(merge(change, &schema, blocks + done, joining));
    change->work += count * ROW_BYTES;
    corpus->merged = count == BLOCKS_PER_LOOK ? blocks[count - 1].info.last : corpus->sequence;
    return EXECUTE(change->write, "UPDATE corpora SET merged = ? WHERE id = ?", INT(corpus->merged),
                   INT(corpus->id));
}

static Status merge_backlog(Change *change, void *more) {
    /* What is left on a full disk is kept for deleting. */
    if (database_require_room(change->database, STEP_BYTES) != STATUS_OK)
        return STATUS_OK;
    TRY(change_begin(change, false));
    while (is_due(&change->corpus) && change->work < STEP_BYTES)
        TRY(change_merge_blocks(change));
    TRY(change_commit(change));
    *(bool *)more |= is_due(&change->corpus);
    return STATUS_OK;
}

Status changes_merge_blocks(Database *database, const atomic_bool *stopping, bool *more) {
    *more = false;
    return change_each_free(database, "SELECT name FROM corpora WHERE sequence - merged >= ?", MERGE_EVERY,
                            stopping, merge_backlog, more);
}
