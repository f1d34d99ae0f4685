/* Writing stored documents into a block again. */
#include "blocks.h"

#include "corpus_totals.h"

BlockDraft block_draft_of(const Block *block, const Schema *schema) {
    BlockDraft draft = {schema, block->info};
    draft.info.count = 0;
    return draft;
}

Status block_draft_add(BlockDraft *draft, const StoredDocument *stored) {
    TRY(number_fields(draft->schema, &stored->document, &draft->numbers));
    block_info_add(&draft->info, stored_time(stored));
    draft->writer.arrived_at = stored->arrived_at == draft->info.arrived_at ? 0 : stored->arrived_at;
    draft->writer.count = (size_t)(stored->sequence - draft->info.first);
    return block_writer_add(&draft->writer, &stored->document, BUFFER_ITEMS(&draft->numbers, uint32_t));
}

Status block_draft_add_all(BlockDraft *draft, Block *block) {
    for (size_t i = 0; i < BUFFER_COUNT(&block->records, Record); i++) {
        StoredDocument stored;
        TRY(block_decode(block, &BUFFER_ITEMS(&block->records, Record)[i], true, &stored));
        TRY(block_draft_add(draft, &stored));
    }
    return STATUS_OK;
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
