/* The batch is read in its own order to find the ids that are stored, and those records are then applied in
 * the corpus's order, so that each block is rewritten once however the upload is shuffled. */
#include "update_documents.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/document/versions.h"

#include <stdlib.h>

enum { SEARCH_BYTES = 4 << 20 };

/* A record of the batch whose id is stored. The places are in the batch's spool. */
typedef struct {
    int64_t sequence;
    size_t header_at, record_at;
    uint32_t header_size, record_size;
} Match;

typedef struct {
    Change *change;
    const Batch *batch;
    Updates *updates;
    Buffer matches; /* Match */
    Buffer applied; /* size_t: the `record_at` of those that are not to be appended */
    Buffer bytes;
    BlockReader reader;
} Updating;

static void updating_free(Updating *updating) {
    buffer_free(&updating->matches);
    buffer_free(&updating->applied);
    buffer_free(&updating->bytes);
    block_reader_free(&updating->reader);
}

typedef struct {
    const Match *records;
    Buffer *matches;
} Search;

static Status note_match(void *context, size_t index, Block *block, const Record *record) {
    const Search *search = context;
    Match match = search->records[index];
    match.sequence = block->info.first + (int64_t)record->ordinal;
    BUFFER_PUSH(search->matches, Match, match);
    return STATUS_OK;
}

/* Looks for the ids of some blocks from `*offset` on. */
static Status find_some_matches(Updating *updating, size_t *offset) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer ids = {0};
    SCOPED(buffer_free) Buffer records = {0};
    const Spool *spool = &updating->batch->spool;
    Change *change = updating->change;
    while (*offset < spool_length(spool) && scratch.size < SEARCH_BYTES &&
           BUFFER_COUNT(&ids, Str) < IDS_PER_SEARCH) {
        Str block;
        TRY(batch_read(spool, offset, &(BlockInfo){0}, &updating->bytes));
        TRY(str_copy(&scratch, buffer_str(&updating->bytes), &block));
        TRY(block_reader_open(&updating->reader, block));
        size_t start = *offset - block.length;
        for (Record record; block_reader_next(&updating->reader, &record);) {
            Match match = {0, start, start + (size_t)(record.bytes.data - block.data),
                           (uint32_t)updating->reader.header.length, (uint32_t)record.bytes.length};
            BUFFER_PUSH(&ids, Str, record.id);
            BUFFER_PUSH(&records, Match, match);
        }
        TRY(buffer_status(&ids));
    }
    TRY(buffer_status(&records));
    TRY(id_index_find(change->write, &change->corpus, BUFFER_ITEMS(&ids, Str), BUFFER_COUNT(&ids, Str),
                      note_match, &(Search){BUFFER_ITEMS(&records, Match), &updating->matches}));
    TRY(buffer_status(&updating->matches));
    return change_step(change, ids.length);
}

/* The document lasts as long as the arena. */
static Status read_match(Updating *updating, const Match *match, Arena *arena, Document *document) {
    const Spool *spool = &updating->batch->spool;
    size_t size = (size_t)match->header_size + match->record_size;
    char *block;
    Record record;
    TRY(ALLOC(arena, block, size));
    TRY(batch_read_bytes(spool, &(size_t){match->header_at}, block, match->header_size));
    TRY(batch_read_bytes(spool, &(size_t){match->record_at}, block + match->header_size, match->record_size));
    TRY(block_reader_open(&updating->reader, (Str){block, size}));
    block_reader_next(&updating->reader, &record);
    TRY(block_reader_decode(&updating->reader, &record, true, document));
    return document_keep_arrays(arena, document);
}

static Status leave_out(Updating *updating, Status refusal) {
    if (updating->batch->mode == UPLOAD_REPLACE)
        return refusal;
    if (!updating->updates->left_out++)
        updating->updates->refusal = *error_last();
    return STATUS_OK;
}

static Status check_nothing_lost(const Document *stored, const Document *given) {
    bool is_bare = !given->text.data && !given->counts && !given->vector;
    const char *lost = stored->text.length && !given->text.data ? "text"
                       : is_bare && stored->counts              ? "counts"
                       : is_bare && stored->vector              ? "vector"
                                                                : NULL;
    if (!lost)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "would_erase", lost,
        "The record `%.*s` has no `%s`, and would erase the stored one. To change only the "
        "fields that it gives, upload with `mode=update`. To be rid of it, delete the document.",
        STR_ARG(given->id), lost);
}

/* Applies a document's records in turn. `*last` is the last that counted, or NULL. */
static Status apply_records(Updating *updating, const Match *matches, size_t count, Arena *arena,
                            Document *document, const Match **last) {
    Document stored = *document, given;
    for (const Match *match = matches; match < matches + count; match++) {
        TRY(read_match(updating, match, arena, &given));
        Status status = updating->batch->mode == UPLOAD_UPDATE ? document_overlay(arena, document, &given)
                                                               : check_nothing_lost(&stored, &given);
        if (status != STATUS_OK) {
            TRY(status == STATUS_INVALID ? leave_out(updating, status) : status);
            continue;
        }
        *document = given;
        *last = match;
        updating->updates->edits++;
    }
    return STATUS_OK;
}

/* Leaves `*document` as the block is to hold it. */
static Status update_document(Updating *updating, const Match *matches, size_t count, Arena *arena,
                              Document *document, bool *edited) {
    Updates *updates = updating->updates;
    Document updated = *document;
    const Match *last = NULL;
    TRY(apply_records(updating, matches, count, arena, &updated, &last));
    unsigned revised = document_changed_content(document, &updated);
    bool in_place = !revised || document_content(document) & ~revised;
    bool is_appended_as_sent = !in_place && updating->batch->mode != UPLOAD_UPDATE;
    for (const Match *match = matches; match < matches + count; match++)
        if (match != last || !is_appended_as_sent)
            BUFFER_PUSH(&updating->applied, size_t, match->record_at);
    if (!in_place) {
        updates->edits--;
        return is_appended_as_sent ? STATUS_OK : batch_add(updates->rest, &updated);
    }
    if (!revised && document_same_details(document, &updated))
        return STATUS_OK;
    if (revised)
        TRY(change_stage_revision(updating->change, matches->sequence, revised));
    TRY(totals_add(&updates->replaced, document));
    *document = updated;
    *edited = true;
    return totals_add(&updates->rest->totals, document);
}

/* Applies the matches from `*next` on that lie in one block. */
static Status update_block(Updating *updating, const Match **next, const Match *end) {
    Change *change = updating->change;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(block_free) Block block = {.corpus = &change->corpus};
    TRY(block_seek(&block, change->write, (*next)->sequence));
    if (!block_find(&block, (*next)->sequence))
        return sql_status(change->write, SQLITE_CORRUPT);
    SCOPED(block_draft_free) BlockDraft draft = block_draft_of(&block, &updating->updates->schema);
    bool edited = false;
    for (size_t i = 0; i < BUFFER_COUNT(&block.records, Record); i++) {
        StoredDocument stored;
        const Match *first = *next;
        TRY(block_decode(&block, &BUFFER_ITEMS(&block.records, Record)[i], true, &stored));
        while (*next < end && (*next)->sequence == stored.sequence)
            ++*next;
        if (*next > first)
            TRY(update_document(updating, first, (size_t)(*next - first), &scratch, &stored.document,
                                &edited));
        TRY(block_draft_add(&draft, &stored));
    }
    if (edited) {
        change->staged = change->edited = true;
        draft.info.row = 0;
        draft.info.edited = change->corpus.sequence + 1;
        TRY(block_draft_put(&draft, change->write, change->corpus.id));
    }
    return change_step(change, block.bytes.length + scratch.size);
}

static int compare_matches(const void *first, const void *second) {
    const Match *a = first, *b = second;
    return a->sequence != b->sequence ? (a->sequence > b->sequence) - (a->sequence < b->sequence)
                                      : compare_sizes(&a->record_at, &b->record_at);
}

static Status take_unmatched(Updating *updating, const Record *record) {
    Document document;
    if (updating->batch->mode == UPLOAD_UPDATE)
        return leave_out(updating, FAIL_FIELD(STATUS_INVALID, "unknown_id", "id",
                                              "There is no document `%.*s` to update.", STR_ARG(record->id)));
    TRY(block_reader_decode(&updating->reader, record, true, &document));
    return batch_add(updating->updates->rest, &document);
}

static Status gather_rest(Updating *updating) {
    const Spool *spool = &updating->batch->spool;
    size_t *applied = BUFFER_ITEMS(&updating->applied, size_t);
    size_t count = BUFFER_COUNT(&updating->applied, size_t), next = 0;
    TRY(buffer_status(&updating->applied));
    if (count)
        qsort(applied, count, sizeof *applied, compare_sizes);
    for (size_t offset = 0; offset < spool_length(spool);) {
        TRY(batch_read(spool, &offset, &(BlockInfo){0}, &updating->bytes));
        TRY(block_reader_open(&updating->reader, buffer_str(&updating->bytes)));
        size_t start = offset - updating->bytes.length;
        for (Record record; block_reader_next(&updating->reader, &record);)
            if (next < count && applied[next] == start + (size_t)(record.bytes.data - updating->bytes.data))
                next++;
            else
                TRY(take_unmatched(updating, &record));
        TRY(change_step(updating->change, updating->bytes.length));
    }
    return batch_finish(updating->updates->rest);
}

/* Another upload may have added fields since the batch was read. */
static Status join_schemas(const Corpus *corpus, const Schema *given, Schema *schema) {
    TRY(corpus_schema(corpus, schema));
    schema->dimensions = max_size(schema->dimensions, given->dimensions);
    for (size_t field = 0; field < schema_field_count(given); field++)
        TRY(schema_add_field(schema, schema_field_name(given, field), schema_field_type(given, field)));
    return STATUS_OK;
}

Status updates_stage(Change *change, const Batch *batch, Updates *updates) {
    SCOPED(updating_free) Updating updating = {change, batch, updates};
    for (size_t offset = 0; change->corpus.documents && offset < spool_length(&batch->spool);)
        TRY(find_some_matches(&updating, &offset));
    Match *matches = BUFFER_ITEMS(&updating.matches, Match);
    size_t count = BUFFER_COUNT(&updating.matches, Match);
    updates->any_stored = count > 0;
    if (!count && batch->mode != UPLOAD_UPDATE)
        return STATUS_OK;
    TRY(join_schemas(&change->corpus, batch->totals.schema, &updates->schema));
    TRY(batch_create(change->database, &updates->schema, NULL, UPLOAD_REPLACE, &updates->rest));
    updates->rest->info.arrived_at = batch->info.arrived_at;
    updates->replaced.schema = &updates->schema;
    if (count)
        qsort(matches, count, sizeof *matches, compare_matches);
    for (const Match *next = matches; count && next < matches + count;)
        TRY(update_block(&updating, &next, matches + count));
    return gather_rest(&updating);
}

void updates_free(Updates *updates) {
    batch_free(&updates->rest);
    totals_free(&updates->replaced);
    schema_free(&updates->schema);
}
