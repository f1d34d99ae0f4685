#include "kindred/document/versions.h"

#include "kindred/base/interner.h"

unsigned document_content(const Document *document) {
    return (document->text.length ? CONTENT_TEXT : 0) | (document->term_count ? CONTENT_COUNTS : 0) |
           (document->vector ? CONTENT_VECTOR : 0);
}

/* In any order, since JSON's objects have none. */
static uint64_t hash_counts(const Document *document) {
    uint64_t sum = 0;
    for (size_t i = 0; document->counts && i < document->term_count; i++) {
        const TermCount *entry = &document->counts[i];
        sum += str_hash((Str){(const char *)&entry->count, sizeof entry->count}, str_hash(entry->term, 0));
    }
    return sum;
}

static Str vector_bytes(const Document *document) {
    return (Str){(const char *)document->vector, document->dimensions * sizeof *document->vector};
}

unsigned document_changed_content(const Document *before, const Document *after) {
    bool same_text = before->text.data && after->text.data ? str_equal(before->text, after->text)
                                                           : before->text.data == after->text.data;
    bool same_counts = !before->counts == !after->counts && hash_counts(before) == hash_counts(after);
    return (same_text ? 0 : CONTENT_TEXT) | (same_counts ? 0 : CONTENT_COUNTS) |
           (str_equal(vector_bytes(before), vector_bytes(after)) ? 0 : CONTENT_VECTOR);
}

bool document_same_details(const Document *before, const Document *after) {
    bool same = before->timestamp == after->timestamp && before->field_count == after->field_count;
    for (size_t i = 0; same && i < before->field_count; i++) {
        const Field *a = &before->fields[i], *b = &after->fields[i];
        same = a->type == b->type && a->number == b->number && str_equal(a->name, b->name) &&
               str_equal(a->text, b->text);
    }
    return same;
}

static Status overlay_fields(Arena *arena, const Document *stored, Document *update) {
    SCOPED(interner_free) Interner names = {0};
    Field *fields;
    TRY(ALLOC(arena, fields, stored->field_count + update->field_count));
    for (size_t i = 0; i < stored->field_count + update->field_count; i++) {
        const Field *field =
            i < stored->field_count ? &stored->fields[i] : &update->fields[i - stored->field_count];
        uint32_t place;
        TRY(interner_add(&names, field->name, &place));
        fields[place] = *field;
    }
    update->fields = fields;
    update->field_count = names.count;
    return STATUS_OK;
}

Status document_overlay(Arena *arena, const Document *stored, Document *update) {
    if (!update->text.length)
        update->text = stored->text;
    if (update->timestamp == TIME_NONE)
        update->timestamp = stored->timestamp;
    if (!update->counts) {
        update->counts = stored->counts;
        update->term_count = stored->term_count;
    }
    if (!update->vector) {
        update->vector = stored->vector;
        update->dimensions = stored->dimensions;
    }
    return overlay_fields(arena, stored, update);
}

Status document_keep_arrays(Arena *arena, Document *document) {
    TRY(COPY(arena, document->fields, document->fields, document->field_count));
    if (document->counts)
        TRY(COPY(arena, document->counts, document->counts, document->term_count));
    return document->vector ? COPY(arena, document->vector, document->vector, document->dimensions)
                            : STATUS_OK;
}
