#include "kindred/store/vectors.h"

#include "blocks.h"
#include "connection.h"
#include "kindred/base/clock.h"
#include "kindred/document/versions.h"

enum { BUCKET_BITS = 20, SEGMENT_SEQUENCES = 4096, DAYS_KEPT = 30 };

/* The statements below take the fingerprint first. */
#define ENCODER "(SELECT id FROM encoders WHERE fingerprint = ?1)"

TextHash text_hash_of(Str text) {
    return (TextHash){{str_hash(text, 1), str_hash(text, 2)}};
}

static Value bucket_of(const TextHash *hash) {
    return INT(hash->halves[0] >> (64 - BUCKET_BITS));
}

static Query select_text(Transaction *read, VectorSpace space, const TextHash *hash) {
    return QUERY(
        read, "SELECT id, vector FROM text_vectors WHERE encoder = " ENCODER " AND bucket = ?2 AND hash = ?3",
        STRING(space.fingerprint), bucket_of(hash), BLOB(hash, sizeof *hash));
}

static Status copy_vector(Query *row, VectorSpace space, int8_t *vector) {
    Str bytes = query_str(row, 1);
    TRY(row->status);
    if (bytes.length != space.dimensions)
        return sql_status(row->transaction, SQLITE_CORRUPT);
    memcpy(vector, bytes.data, bytes.length);
    return STATUS_OK;
}

Status vectors_find(Transaction *read, VectorSpace space, TextHash hash, int8_t *vector, bool *found) {
    SCOPED(query_end) Query query = select_text(read, space, &hash);
    *found = query_next(&query);
    return *found ? copy_vector(&query, space, vector) : query.status;
}

Status vectors_document_has(Transaction *read, VectorSpace space, int64_t corpus, int64_t sequence,
                            bool *has) {
    SCOPED(query_end)
    Query query = QUERY(
        read, "SELECT 1 FROM document_vectors WHERE encoder = " ENCODER " AND corpus = ?2 AND sequence = ?3",
        STRING(space.fingerprint), INT(corpus), INT(sequence));
    *has = query_next(&query);
    return query.status;
}

static Status add_document(Transaction *write, VectorSpace space, int64_t corpus,
                           const DocumentVector *document) {
    const TextHash *hash = &document->hash;
    bool has;
    int64_t row;
    TRY(vectors_document_has(write, space, corpus, document->sequence, &has));
    if (has)
        return STATUS_OK;
    TRY(query_single(select_text(write, space, hash), &row));
    if (!row) {
        TRY(EXECUTE(write, "INSERT INTO text_vectors VALUES (NULL, " ENCODER ", ?2, ?3, ?4)",
                    STRING(space.fingerprint), bucket_of(hash), BLOB(hash, sizeof *hash),
                    BLOB(document->vector, space.dimensions)));
        row = sql_inserted_id(write);
    }
    return EXECUTE(write, "INSERT INTO document_vectors VALUES (?2, ?3, " ENCODER ", ?4)",
                   STRING(space.fingerprint), INT(corpus), INT(document->sequence), INT(row));
}

static Status check_text_stays(Transaction *write, Block *block, const DocumentVector *document,
                               bool *stays) {
    TRY(block_seek(block, write, document->sequence));
    const Record *record = block_find(block, document->sequence);
    StoredDocument stored;
    *stays = false;
    if (!record)
        return STATUS_OK;
    TRY(block_decode(block, record, false, &stored));
    TextHash hash = text_hash_of(stored.document.text);
    *stays = stored.document.text.data && memcmp(&hash, &document->hash, sizeof hash) == 0;
    return STATUS_OK;
}

Status vectors_add(Database *database, VectorSpace space, const Corpus *corpus,
                   const DocumentVector *documents, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    Corpus now;
    SCOPED(block_free) Block block = {.corpus = &now};
    TRY(transaction_stage(database, &write));
    TRY(database_require_room(database, count * space.dimensions));
    TRY(corpora_get(write, corpus->id, &scratch, &now));
    TRY(EXECUTE(write, "INSERT INTO encoders SELECT NULL, ?1, ?2 WHERE " ENCODER " IS NULL",
                STRING(space.fingerprint), INT(clock_now())));
    for (const DocumentVector *document = documents; document < documents + count; document++) {
        bool stays = true;
        if (now.erased > corpus->sequence)
            TRY(check_text_stays(write, &block, document, &stays));
        if (stays)
            TRY(add_document(write, space, corpus->id, document));
    }
    return transaction_commit(&write);
}

Status vectors_list_segments(Transaction *read, VectorSpace space, const Corpus *corpus, Arena *arena,
                             VectorSegment **segments, size_t *count) {
    SCOPED(buffer_free) Buffer found = {0};
    SCOPED(query_end)
    Query query = QUERY(read,
                        "SELECT segment, edition, count FROM vector_segments "
                        "WHERE encoder = " ENCODER " AND corpus = ?2 AND count ORDER BY segment",
                        STRING(space.fingerprint), INT(corpus->id));
    while (query_next(&query)) {
        VectorSegment segment = {query_int(&query, 0), query_int(&query, 1), (size_t)query_int(&query, 2)};
        BUFFER_PUSH(&found, VectorSegment, segment);
    }
    TRY(query.status);
    *count = BUFFER_COUNT(&found, VectorSegment);
    return BUFFER_FINISH(&found, arena, *segments);
}

Status vectors_read_segment(Transaction *read, VectorSpace space, const Corpus *corpus, Arena *arena,
                            VectorSegment *segment) {
    TRY(ALLOC(arena, segment->sequences, segment->count));
    TRY(ALLOC(arena, segment->vectors, segment->count * space.dimensions));
    SCOPED(query_end)
    Query query =
        QUERY(read,
              "SELECT d.sequence, t.vector FROM document_vectors AS d "
              "CROSS JOIN text_vectors AS t ON t.id = d.vector WHERE d.encoder = " ENCODER
              " AND d.corpus = ?2 AND d.sequence >= ?3 * ?4 AND d.sequence < (?3 + 1) * ?4 "
              "AND NOT (?5 AND EXISTS (SELECT 1 FROM removals WHERE corpus = ?2 AND change = ?5 "
              "AND sequence = d.sequence AND (NOT revised OR revised & ?6))) ORDER BY d.sequence LIMIT ?7",
              STRING(space.fingerprint), INT(corpus->id), INT(segment->number), INT(SEGMENT_SEQUENCES),
              INT(corpus->purging), INT(CONTENT_TEXT), INT(segment->count));
    for (segment->count = 0; query_next(&query); segment->count++) {
        segment->sequences[segment->count] = query_int(&query, 0);
        TRY(copy_vector(&query, space, segment->vectors + segment->count * space.dimensions));
    }
    return query.status;
}

Status vectors_expire(Database *database, const char *const *loaded, size_t count) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t now = clock_now(), unused;
    TRY(transaction_stage(database, &write));
    for (size_t i = 0; i < count; i++)
        TRY(EXECUTE(write, "UPDATE encoders SET loaded_at = ?2 WHERE fingerprint = ?1 AND loaded_at < ?3",
                    STRING(loaded[i]), INT(now), INT(now - DAY)));
    TRY(query_single(
        QUERY(write, "SELECT id FROM encoders WHERE loaded_at < ?", INT(now - (int64_t)DAYS_KEPT * DAY)),
        &unused));
    if (unused) {
        TRY(EXECUTE(write,
                    "DELETE FROM document_vectors WHERE (corpus, sequence, encoder) IN "
                    "(SELECT corpus, sequence, d.encoder FROM text_vectors AS t "
                    "CROSS JOIN document_vectors AS d ON d.vector = t.id WHERE t.encoder = ? LIMIT 512)",
                    INT(unused)));
        if (sql_changes(write) == 0)
            TRY(EXECUTE(write, "DELETE FROM encoders WHERE id = ?", INT(unused)));
    }
    return transaction_commit(&write);
}
