#include "corpus_totals.h"

/* Lengthens with zeros to at least `size` bytes. */
static Status grow(Buffer *buffer, size_t size) {
    if (buffer->length >= size)
        return STATUS_OK;
    size_t extra = size - buffer->length;
    void *added = buffer_extend(buffer, extra);
    if (!added)
        return STATUS_NO_MEMORY;
    memset(added, 0, extra);
    return STATUS_OK;
}

Status number_fields(const Schema *schema, const Document *document, Buffer *buffer) {
    TRY(grow(buffer, document->field_count * sizeof(uint32_t)));
    uint32_t *numbers = BUFFER_ITEMS(buffer, uint32_t);
    for (size_t f = 0; f < document->field_count; f++) {
        /* Most documents have the fields of the one before, which spares the hashing. */
        Str name = document->fields[f].name;
        if (numbers[f] >= schema_field_count(schema) ||
            !str_equal(schema_field_name(schema, numbers[f]), name))
            numbers[f] = schema_find(schema, name);
        if (numbers[f] == INTERNER_ABSENT)
            return FAIL(STATUS_DAMAGED, "damaged", "The field `%.*s` is not in the corpus's schema.",
                        STR_ARG(name));
    }
    return STATUS_OK;
}

Status totals_add(CorpusTotals *totals, const Document *document) {
    TRY(grow(&totals->field_counts, schema_field_count(totals->schema) * sizeof(int64_t)));
    TRY(number_fields(totals->schema, document, &totals->numbers));
    for (size_t f = 0; f < document->field_count; f++)
        BUFFER_ITEMS(&totals->field_counts, int64_t)[BUFFER_ITEMS(&totals->numbers, uint32_t)[f]]++;
    totals->with_text += document->text.data != NULL;
    totals->with_counts += document->counts != NULL;
    totals->with_vector += document->vector != NULL;
    totals->with_timestamp += document->timestamp != TIME_NONE;
    totals->text_bytes += (int64_t)document->text.length;
    totals->term_entries += (int64_t)document->term_count;
    return STATUS_OK;
}

Status totals_store(const CorpusTotals *totals, Transaction *write, int64_t corpus, int sign) {
    const int64_t *counts = BUFFER_ITEMS(&totals->field_counts, int64_t);
    for (size_t f = 0; f < BUFFER_COUNT(&totals->field_counts, int64_t); f++)
        if (counts[f])
            TRY(EXECUTE(
                write,
                "INSERT INTO fields (corpus, hash, name, type, count) VALUES (?1, text_hash(?2), ?2, ?3, ?4) "
                "ON CONFLICT (corpus, hash) DO UPDATE SET count = count + ?4, "
                "name = iif(count + ?4, ?2, NULL), type = iif(count, type, ?3)",
                INT(corpus), TEXT(schema_field_name(totals->schema, f)),
                INT(schema_field_type(totals->schema, f)), INT(sign * counts[f])));
    return EXECUTE(write,
                   "UPDATE corpora SET with_text = with_text + ?2, with_counts = with_counts + ?3, "
                   "with_vector = with_vector + ?4, with_timestamp = with_timestamp + ?5, "
                   "text_bytes = text_bytes + ?6, term_entries = term_entries + ?7, "
                   "dimensions = iif(with_vector + ?4 = 0, 0, max(dimensions, ?8)) WHERE id = ?1",
                   INT(corpus), INT(sign * totals->with_text), INT(sign * totals->with_counts),
                   INT(sign * totals->with_vector), INT(sign * totals->with_timestamp),
                   INT(sign * totals->text_bytes), INT(sign * totals->term_entries),
                   INT(totals->with_vector ? totals->schema->dimensions : 0));
}

void totals_free(CorpusTotals *totals) {
    buffer_free(&totals->field_counts);
    buffer_free(&totals->numbers);
}
