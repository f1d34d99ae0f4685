#include "staging.h"

#include "batch.h"
#include "kindred/base/numbers.h"

Status staging_open(Staging *staging) {
    Change *change = &staging->change;
    if (change->corpus.id)
        return transaction_stage(change->database, &change->write);
    TRY(change_begin(change, true));
    TRY(change_merge_blocks(change));
    staging->indexed = change->corpus;
    staging->sequence = change->corpus.sequence;
    return STATUS_OK;
}

static Status stage_replacement(void *context, UNUSED size_t index, Block *block, const Record *record) {
    return change_stage_removal(context, block->info.first + (int64_t)record->ordinal, true);
}

Status staging_index(Staging *staging) {
    Change *change = &staging->change;
    const Str *ids = BUFFER_ITEMS(&staging->chunk.ids.strings, Str);
    bool may_replace = !staging->all_new || staging->indexed.sequence > change->corpus.sequence;
    for (size_t done = 0, count = staging->chunk.ids.count; may_replace && done < count;
         done += IDS_PER_SEARCH) {
        size_t some = min_size(count - done, IDS_PER_SEARCH);
        TRY(id_index_find(change->write, &staging->indexed, ids + done, some, stage_replacement, change));
        TRY(change_step(change, some * sizeof *ids));
    }
    staging->indexed.sequence = staging->sequence;
    return id_chunk_store(&staging->chunk, change, 0);
}

static Status stage_block(Staging *staging, BlockInfo *info, Str bytes) {
    SCOPED(block_reader_free) BlockReader reader = {0};
    info->first = staging->sequence + 1;
    info->last = staging->sequence + (int64_t)info->count;
    TRY(blocks_put(staging->change.write, staging->indexed.id, info, bytes));
    TRY(block_reader_open(&reader, bytes));
    for (Record record; block_reader_next(&reader, &record);) {
        int64_t earlier;
        TRY(id_chunk_add(&staging->chunk, record.id, ++staging->sequence, &earlier));
        if (earlier)
            TRY(change_stage_removal(&staging->change, earlier, true));
    }
    return change_step(&staging->change, bytes.length);
}

Status staging_add(Staging *staging, const Spool *spool) {
    staging->change.staged = true;
    while (staging->offset < spool_length(spool)) {
        BlockInfo info;
        TRY(batch_read(spool, &staging->offset, &info, &staging->block));
        TRY(stage_block(staging, &info, buffer_str(&staging->block)));
        if (id_chunk_is_full(&staging->chunk))
            TRY(staging_index(staging));
    }
    return STATUS_OK;
}

void staging_end(Staging *staging) {
    change_end(&staging->change);
    id_chunk_free(&staging->chunk);
    buffer_free(&staging->block);
    *staging = (Staging){0};
}
