#include "parallel_scan.h"

#include "connection.h"
#include "kindred/base/mutex.h"

typedef struct {
    _Alignas(64) Block block; /* aligned so that two threads' readers share no cache line */
    Transaction *read;        /* its own, if one could be had that sees the same documents */
    bool tried_to_connect;
} Reader;

typedef struct {
    Transaction *read;
    pthread_mutex_t lock; /* for sharing `read` */
    const Corpus *corpus;
    const BlockInfo *blocks;
    BlockVisitor visit;
    void *context;
    Reader *readers;
} Sharing;

Status parallel_scan_list(Transaction *read, const Corpus *corpus, const Scan *scan, Buffer *blocks) {
    SCOPED(query_end) Query query = blocks_select(read, corpus, scan);
    for (BlockInfo info; blocks_next(&query, &info);)
        buffer_append(blocks, &info, sizeof info);
    TRY(query.status);
    return buffer_status(blocks);
}

/* A snapshot cannot be shared, but a later one holds the same blocks unless the corpus has changed, some
 * have been merged, or some were yet to be purged. */
static void try_to_connect(const Sharing *sharing, Reader *reader) {
    const Corpus *corpus = sharing->corpus;
    int64_t same = 0;
    reader->tried_to_connect = true;
    if (!corpus->purging && transaction_read(sharing->read->database, &reader->read) == STATUS_OK)
        (void)query_single(QUERY(reader->read, "SELECT sequence = ? AND merged = ? FROM corpora WHERE id = ?",
                                 INT(corpus->sequence), INT(corpus->merged), INT(corpus->id)),
                           &same);
    if (!same)
        transaction_end(&reader->read);
}

static Status read_block(Sharing *sharing, Reader *reader, const BlockInfo *info) {
    if (reader->read)
        return block_read(&reader->block, reader->read, info);
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&sharing->lock);
    return block_read(&reader->block, sharing->read, info);
}

static Status scan_chunk(void *context, Chunk chunk) {
    Sharing *sharing = context;
    Reader *reader = &sharing->readers[chunk.worker];
    reader->block.corpus = sharing->corpus;
    if (chunk.worker > 0 && !reader->tried_to_connect)
        try_to_connect(sharing, reader);
    for (size_t index = chunk.begin; index < chunk.end; index++) {
        TRY(read_block(sharing, reader, &sharing->blocks[index]));
        TRY(block_parse(&reader->block));
        TRY(sharing->visit(sharing->context, chunk, index, &reader->block));
    }
    return STATUS_OK;
}

Status parallel_scan(Transaction *read, const Corpus *corpus, const Run *run, const Buffer *blocks,
                     BlockVisitor visit, void *context) {
    SCOPED(arena_free) Arena scratch = {0};
    Sharing sharing = {read,   PTHREAD_MUTEX_INITIALIZER, corpus, BUFFER_ITEMS(blocks, BlockInfo), visit,
                       context};
    TRY(ALLOC(&scratch, sharing.readers, run_threads(run)));
    Status status =
        parallel_for(run, BUFFER_COUNT(blocks, BlockInfo), BLOCKS_PER_CHUNK, scan_chunk, &sharing);
    for (size_t i = 0; i < run_threads(run); i++) {
        transaction_end(&sharing.readers[i].read);
        block_free(&sharing.readers[i].block);
    }
    return status;
}
