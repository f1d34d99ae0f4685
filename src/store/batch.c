#include "batch.h"

#include "kindred/base/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { STAMP_DIGITS = 12 }; /* hexadecimal digits of unique_stamp(), in the years 2004 to 2527 */

Status batch_create(Database *database, const Schema *schema, const char *key, UploadMode mode,
                    Batch **batch) {
    if (!(*batch = malloc(sizeof **batch)))
        return FAIL_NO_MEMORY();
    **batch = (Batch){.key = key,
                      .mode = mode,
                      .fingerprint = mode == UPLOAD_UPDATE,
                      .totals.schema = schema,
                      .spool.folder = database->directory,
                      .info.arrived_at = clock_now()};
    return STATUS_OK;
}

/* Never the same twice in one process, and led by the time so that it is not across restarts either. */
static uint64_t unique_stamp(void) {
    static _Atomic uint64_t last;
    uint64_t now = (uint64_t)clock_now() << 4, seen = atomic_load(&last), stamp;
    do
        stamp = now > seen ? now : seen + 1;
    while (!atomic_compare_exchange_weak(&last, &seen, stamp));
    return stamp;
}

/* The batch's stamp and the document's place in it: "1a2b3c4d5e60-17". */
static Str generate_id(Batch *batch) {
    if (!batch->id_length)
        batch->id_length =
            (size_t)snprintf(batch->id, sizeof batch->id, "%lx-", (unsigned long)unique_stamp());
    Str place = number_format((double)(batch->count + 1), batch->id + batch->id_length);
    return (Str){batch->id, batch->id_length + place.length};
}

bool batch_generated_id(Str id) {
    const char *dash = memchr(id.data, '-', id.length);
    size_t stamp = dash ? (size_t)(dash - id.data) : 0;
    bool fits = stamp == STAMP_DIGITS && stamp + 1 < id.length;
    for (size_t i = 0; fits && i < id.length; i++)
        fits = i == stamp || (i < stamp ? isxdigit((uint8_t)id.data[i]) : isdigit((uint8_t)id.data[i]));
    return fits;
}

/* Of what the documents say rather than of the body, which a retry may compress or frame differently. */
static uint64_t fingerprint(uint64_t hash, const Document *document) {
    hash = str_hash(document->text, str_hash(document->id, hash) + (uint64_t)document->timestamp);
    for (size_t f = 0; f < document->field_count; f++) {
        char scratch[NUMBER_TEXT_SIZE];
        hash = str_hash(field_text(&document->fields[f], scratch), str_hash(document->fields[f].name, hash));
    }
    for (size_t t = 0; t < document->term_count; t++) {
        const TermCount *entry = &document->counts[t];
        hash = str_hash((Str){(const char *)&entry->count, sizeof entry->count}, str_hash(entry->term, hash));
    }
    return str_hash((Str){(const char *)document->vector, document->dimensions * sizeof(float)}, hash);
}

Status batch_finish(Batch *batch) {
    if (batch->info.count == 0)
        return STATUS_OK;
    Buffer *output = &batch->spool.buffer;
    buffer_append(output, &batch->info, sizeof batch->info);
    BUFFER_PUSH(output, size_t, 0);
    size_t start = output->length;
    block_writer_finish(&batch->writer, output);
    TRY(buffer_status(output));
    size_t size = output->length - start;
    memcpy(output->data + start - sizeof size, &size, sizeof size);
    batch->info.count = 0;
    return spool_settle(&batch->spool);
}

Status batch_add(Batch *batch, const Document *given) {
    Document document = *given;
    if (batch->key)
        batch->fingerprint = fingerprint(batch->fingerprint, &document);
    if (!document.id.data)
        document.id = generate_id(batch);
    TRY(totals_add(&batch->totals, &document));
    TRY(block_writer_add(&batch->writer, &document, BUFFER_ITEMS(&batch->totals.numbers, uint32_t)));
    block_info_add(&batch->info,
                   document.timestamp == TIME_NONE ? batch->info.arrived_at : document.timestamp);
    batch->count++;
    return batch->writer.records.length >= BLOCK_BYTES ? batch_finish(batch) : STATUS_OK;
}

void batch_free(Batch **pointer) {
    Batch *batch = *pointer;
    if (!batch)
        return;
    Error cause = *error_last();
    (void)background_writer_end(&batch->background);
    *error_last() = cause;
    staging_end(&batch->staging);
    totals_free(&batch->totals);
    spool_free(&batch->spool);
    block_writer_free(&batch->writer);
    free(batch);
    *pointer = NULL;
}
