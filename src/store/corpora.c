#include "kindred/store/corpora.h"

#include "connection.h"
#include "kindred/base/clock.h"
#include "kindred/document/derived.h"

#define SELECT_CORPORA                                                                                       \
    "SELECT id, name, created_at, updated_at, retain, sequence, documents, with_text, with_counts, "         \
    "with_vector, with_timestamp, text_bytes, term_entries, dimensions, date_order, decimal_mark, purging, " \
    "forgotten, edited, revised, erased, merged FROM corpora "

static const CorpusField *own_field(const Corpus *corpus, const char *name) {
    for (size_t i = 0; i < corpus->field_count; i++)
        if (strcmp(corpus->fields[i].name, name) == 0)
            return &corpus->fields[i];
    return NULL;
}

unsigned corpus_find_shadowed(const Corpus *corpus) {
    unsigned shadowed = 0;
    for (Derived derived = 0; derived < DERIVED_COUNT; derived++) {
        const char *name = derived_name(derived);
        shadowed |= (unsigned)(own_field(corpus, name) || corpus_had_field(corpus, name)) << derived;
    }
    return shadowed;
}

static Status read_fields(Transaction *read, Arena *arena, Corpus *corpus) {
    SCOPED(buffer_free) Buffer fields = {0};
    SCOPED(buffer_free) Buffer past = {0};
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT name, type, count, hash FROM fields WHERE corpus = ? ORDER BY id",
                        INT(corpus->id));
    while (query_next(&query)) {
        CorpusField field = {.type = (FieldType)query_int(&query, 1), .count = (size_t)query_int(&query, 2)};
        TRY(query_copy(&query, 0, arena, &field.name));
        if (field.name)
            BUFFER_PUSH(&fields, CorpusField, field);
        else
            BUFFER_PUSH(&past, int64_t, query_int(&query, 3));
    }
    TRY(query.status);
    corpus->past_field_count = BUFFER_COUNT(&past, int64_t);
    TRY(BUFFER_FINISH(&past, arena, corpus->past_fields));
    corpus->field_count = BUFFER_COUNT(&fields, CorpusField);
    TRY(BUFFER_FINISH(&fields, arena, corpus->fields));
    corpus->shadowed = corpus_find_shadowed(corpus);
    return STATUS_OK;
}

static Status read_choices(Transaction *read, Arena *arena, Corpus *corpus) {
    SCOPED(query_end)
    Query query = QUERY(
        read, "SELECT choice, source, name FROM column_choices WHERE corpus = ? AND choice BETWEEN 0 AND ?",
        INT(corpus->id), INT(CHOICE_COUNT - 1));
    while (query_next(&query)) {
        const char *name;
        if (!corpus->choices)
            TRY(ALLOC(arena, corpus->choices, CHOICE_COUNT));
        TRY(query_copy(&query, 2, arena, &name));
        ColumnChoice *choice = &corpus->choices[query_int(&query, 0)];
        choice->source = (ChoiceSource)query_int(&query, 1);
        str_copy_valid(choice->name, sizeof choice->name, str_from(name));
    }
    return query.status;
}

static Status read_corpus(Query *row, Arena *arena, void *item) {
    Corpus *corpus = item;
    *corpus = (Corpus){.id = query_int(row, 0),
                       .created_at = query_int(row, 2),
                       .updated_at = query_int(row, 3),
                       .retain = query_int(row, 4),
                       .sequence = query_int(row, 5),
                       .documents = (size_t)query_int(row, 6),
                       .with_text = (size_t)query_int(row, 7),
                       .with_counts = (size_t)query_int(row, 8),
                       .with_vector = (size_t)query_int(row, 9),
                       .with_timestamp = (size_t)query_int(row, 10),
                       .text_bytes = (size_t)query_int(row, 11),
                       .term_entries = (size_t)query_int(row, 12),
                       .dimensions = (size_t)query_int(row, 13),
                       .date_order = (DateOrder)query_int(row, 14),
                       .decimal_mark = (DecimalMark)query_int(row, 15),
                       .purging = query_int(row, 16),
                       .forgotten = query_int(row, 17),
                       .edited = query_int(row, 18),
                       .revised = query_int(row, 19),
                       .erased = query_int(row, 20),
                       .merged = query_int(row, 21)};
    TRY(query_copy(row, 1, arena, &corpus->name));
    TRY(read_choices(row->transaction, arena, corpus));
    return read_fields(row->transaction, arena, corpus);
}

Status corpora_find(Transaction *read, const char *name, Arena *arena, Corpus *corpus) {
    SCOPED(query_end) Query query = QUERY(read, SELECT_CORPORA "WHERE name = ? AND visible", STRING(name));
    if (query_next(&query))
        return read_corpus(&query, arena, corpus);
    TRY(query.status);
    return FAIL(STATUS_NOT_FOUND, "corpus_not_found",
                "There is no corpus `%.*s`. Uploading documents to it makes one.", STR_ARG(str_from(name)));
}

Status corpora_get(Transaction *read, int64_t id, Arena *arena, Corpus *corpus) {
    SCOPED(query_end) Query query = QUERY(read, SELECT_CORPORA "WHERE id = ?", INT(id));
    if (query_next(&query))
        return read_corpus(&query, arena, corpus);
    TRY(query.status);
    return FAIL(STATUS_NOT_FOUND, "corpus_not_found", "The corpus has been deleted.");
}

Status corpora_list(Transaction *read, int64_t from, size_t limit, Arena *arena, Corpus **corpora,
                    size_t *count) {
    Query query =
        QUERY(read, SELECT_CORPORA "WHERE id >= ? AND visible ORDER BY id LIMIT ?", INT(from), INT(limit));
    return QUERY_ALL(query, read_corpus, arena, *corpora, count);
}

size_t corpus_documents_within(const Corpus *corpus, size_t bytes) {
    size_t each = (corpus->text_bytes + sizeof(TermCount) * corpus->term_entries) / (corpus->documents + 1) +
                  sizeof(float) * corpus->dimensions;
    return bytes / (each + 1) + 1;
}

bool corpus_had_field(const Corpus *corpus, const char *name) {
    uint64_t hash = str_hash(str_from(name), 0);
    for (size_t i = 0; i < corpus->past_field_count; i++)
        if (corpus->past_fields[i] == hash)
            return true;
    return false;
}

const CorpusField *corpus_field(const Corpus *corpus, const char *name) {
    static const CorpusField derived_fields[DERIVED_COUNT] = {{"sentiment", FIELD_TEXT},
                                                              {"sentiment_score", FIELD_NUMBER}};
    Derived derived = derived_find(str_from(name), corpus->shadowed);
    if (derived != NOT_DERIVED)
        return corpus->with_text ? &derived_fields[derived] : NULL;
    return own_field(corpus, name);
}

bool corpus_field_is_categorical(const Corpus *corpus, const char *name) {
    const CorpusField *field = corpus_field(corpus, name);
    return field && field->type != FIELD_NUMBER;
}

Status corpus_require_field(const Corpus *corpus, const char *name, const char *option,
                            const CorpusField **field) {
    *field = corpus_field(corpus, name);
    if (*field)
        return STATUS_OK;
    SCOPED(buffer_free) Buffer names = {0};
    for (size_t i = 0; i < corpus->field_count && names.length < sizeof error_last()->detail; i++)
        buffer_printf(&names, "%s`%s`", i ? ", " : "Their fields are ", corpus->fields[i].name);
    TRY(buffer_status(&names));
    return FAIL_FIELD(STATUS_INVALID, "unknown_field", option, "The documents have no field `%.*s`. %s.",
                      STR_ARG(str_from(name)), names.length ? names.data : "They have no fields at all");
}

Status corpus_schema(const Corpus *corpus, Schema *schema) {
    schema->date_order = corpus->date_order;
    schema->decimal_mark = corpus->decimal_mark;
    schema->dimensions = corpus->dimensions;
    if (corpus->choices)
        memcpy(schema->choices, corpus->choices, sizeof schema->choices);
    for (size_t i = 0; i < corpus->field_count; i++)
        TRY(schema_add_field(schema, str_from(corpus->fields[i].name), corpus->fields[i].type));
    return STATUS_OK;
}

Status corpora_ensure(Transaction *write, const char *name, int64_t *id) {
    TRY(EXECUTE(write,
                "INSERT INTO corpora (name, visible, created_at, updated_at) VALUES (?1, 1, ?2, ?2) "
                "ON CONFLICT (name) DO UPDATE SET visible = 1",
                STRING(name), INT(clock_now())));
    return query_single(QUERY(write, "SELECT id FROM corpora WHERE name = ?", STRING(name)), id);
}

Status corpora_set_retain(Transaction *write, int64_t id, int64_t retain) {
    return EXECUTE(write, "UPDATE corpora SET retain = ? WHERE id = ?", INT(retain), INT(id));
}

Status corpora_keep_choices(Transaction *write, int64_t id, const Schema *schema) {
    for (size_t i = 0; i < CHOICE_COUNT; i++)
        if (schema->choices[i].is_new)
            TRY(EXECUTE(write, "INSERT OR REPLACE INTO column_choices VALUES (?, ?, ?, ?)", INT(id), INT(i),
                        INT(schema->choices[i].source), STRING(schema->choices[i].name)));
    return STATUS_OK;
}

Status corpora_sweep(Database *database, bool *more) {
    static const char *const steps[] = {
        "DELETE FROM blocks WHERE id IN (SELECT id FROM blocks WHERE corpus = ? LIMIT 64)",
        "DELETE FROM id_runs WHERE id IN (SELECT id FROM id_runs WHERE corpus = ? LIMIT 1)",
        ("DELETE FROM removals WHERE corpus = ?1 AND (change, sequence) IN "
         "(SELECT change, sequence FROM removals WHERE corpus = ?1 LIMIT 4096)"),
        ("DELETE FROM document_vectors WHERE corpus = ?1 AND sequence IN "
         "(SELECT sequence FROM document_vectors WHERE corpus = ?1 LIMIT 512)"),
        "DELETE FROM deleted_corpora WHERE id = ?",
    };
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t id;
    TRY(transaction_stage(database, &write));
    TRY(query_single(QUERY(write, "SELECT id FROM deleted_corpora"), &id));
    *more = id != 0;
    if (!*more)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(steps) && (i == 0 || sql_changes(write) == 0); i++)
        TRY(EXECUTE(write, steps[i], INT(id)));
    atomic_store(&database->scrub_due, true);
    return transaction_commit(&write);
}

CorpusVersion corpora_version(Database *database, int64_t id) {
    size_t slot = (size_t)id % VERSION_SLOTS;
    return (CorpusVersion){atomic_load(&database->changes[slot]), atomic_load(&database->removals[slot])};
}
