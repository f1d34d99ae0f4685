#include "block_format.h"

#include "kindred/document/field.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie in memory");

enum { HAS_TIMESTAMP = 1, HAS_TEXT = 2, HAS_COUNTS = 4, HAS_VECTOR = 8, HAS_ARRIVAL = 16 };
enum { TAG_NUMBER, TAG_LONG_NUMBER, TAG_TEXT, TAG_JSON, TAG_FALSE, TAG_TRUE, TAG_BITS = 3, TAG_MASK = 7 };
enum { COUNT_BYTES = 10 }; /* the most that an `n` takes */

static char *put_count(char *at, size_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static char *put_bytes(char *at, const void *bytes, size_t size) {
    if (size)
        memcpy(at, bytes, size);
    return at + size;
}

static char *put_string(char *at, Str text) {
    return put_bytes(put_count(at, text.length), text.data, text.length);
}

static void append_count(Buffer *buffer, size_t value) {
    char bytes[COUNT_BYTES];
    buffer_append(buffer, bytes, (size_t)(put_count(bytes, value) - bytes));
}

static inline size_t take_count(const char **at) {
    size_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t) * (*at)++;
        value |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static inline void take_bytes(const char **at, void *target, size_t size) {
    memcpy(target, *at, size);
    *at += size;
}

static inline Str take_string(const char **at) {
    size_t length = take_count(at);
    *at += length;
    return (Str){*at - length, length};
}

static Status name_fields(BlockWriter *writer, const Document *document, const uint32_t *numbers) {
    for (size_t f = 0; f < document->field_count; f++) {
        while (BUFFER_COUNT(&writer->slots, uint32_t) <= numbers[f]) {
            BUFFER_PUSH(&writer->slots, uint32_t, 0);
            TRY(buffer_status(&writer->slots));
        }
        uint32_t *slot = &BUFFER_ITEMS(&writer->slots, uint32_t)[numbers[f]];
        if (*slot)
            continue;
        *slot = (uint32_t)++writer->name_count;
        append_count(&writer->names, document->fields[f].name.length);
        buffer_append_str(&writer->names, document->fields[f].name);
        TRY(buffer_status(&writer->names));
    }
    return STATUS_OK;
}

static size_t most_bytes(const Document *document) {
    size_t bytes = 11 * COUNT_BYTES + document->id.length + document->text.length;
    for (size_t f = 0; f < document->field_count; f++)
        bytes += 3 * COUNT_BYTES + document->fields[f].text.length;
    for (size_t t = 0; t < document->term_count; t++)
        bytes += 2 * COUNT_BYTES + document->counts[t].term.length;
    return bytes + document->dimensions * sizeof(float);
}

static char *put_field(char *at, const Field *field, size_t index) {
    size_t name = index << TAG_BITS;
    if (field->type == FIELD_BOOLEAN)
        return put_count(at, name | (field->number != 0 ? TAG_TRUE : TAG_FALSE));
    if (field->type != FIELD_NUMBER)
        return put_string(put_count(at, name | (field->type == FIELD_TEXT ? TAG_TEXT : TAG_JSON)),
                          field->text);
    at = put_count(at, name | (field->text.data ? TAG_LONG_NUMBER : TAG_NUMBER));
    at = put_bytes(at, &field->number, sizeof field->number);
    return field->text.data ? put_string(at, field->text) : at;
}

static char *put_record(char *at, const BlockWriter *writer, const Document *document,
                        const uint32_t *numbers) {
    bool dated = document->timestamp != TIME_NONE;
    at = put_count(at, writer->count);
    *at++ = (char)((dated ? HAS_TIMESTAMP : 0) | (document->text.data ? HAS_TEXT : 0) |
                   (document->counts ? HAS_COUNTS : 0) | (document->vector ? HAS_VECTOR : 0) |
                   (writer->arrived_at ? HAS_ARRIVAL : 0));
    at = put_string(at, document->id);
    if (writer->arrived_at)
        at = put_bytes(at, &writer->arrived_at, sizeof writer->arrived_at);
    if (dated)
        at = put_bytes(at, &document->timestamp, sizeof document->timestamp);
    if (document->text.data)
        at = put_string(at, document->text);
    at = put_count(at, document->field_count);
    const uint32_t *slots = BUFFER_ITEMS(&writer->slots, uint32_t);
    const Field *fields = document->fields;
    for (size_t f = 0, count = document->field_count; f < count; f++)
        at = put_field(at, &fields[f], slots[numbers[f]] - 1);
    if (document->counts) {
        at = put_count(at, document->term_count);
        for (size_t t = 0; t < document->term_count; t++)
            at = put_bytes(put_string(at, document->counts[t].term), &document->counts[t].count,
                           sizeof(float));
    }
    if (document->vector)
        at = put_bytes(put_count(at, document->dimensions), document->vector,
                       document->dimensions * sizeof(float));
    return at;
}

Status block_writer_add(BlockWriter *writer, const Document *document, const uint32_t *numbers) {
    TRY(name_fields(writer, document, numbers));
    TRY(buffer_reserve(&writer->records, most_bytes(document)));
    /* The size comes first but is known last, so the body is written a little further on and moved up. */
    char *start = writer->records.data + writer->records.length, *body = start + COUNT_BYTES;
    size_t size = (size_t)(put_record(body, writer, document, numbers) - body);
    char *target = put_count(start, size);
    memmove(target, body, size);
    writer->records.length += (size_t)(target - start) + size;
    writer->count++;
    return STATUS_OK;
}

void block_writer_finish(BlockWriter *writer, Buffer *output) {
    append_count(output, writer->name_count);
    buffer_append_str(output, buffer_str(&writer->names));
    buffer_append_str(output, buffer_str(&writer->records));
    writer->records.length = writer->names.length = writer->slots.length = 0;
    writer->name_count = writer->count = 0;
}

void block_writer_free(BlockWriter *writer) {
    buffer_free(&writer->records);
    buffer_free(&writer->names);
    buffer_free(&writer->slots);
}

/* Makes `buffer` an array of `count` unset items, or gives NULL. */
static void *resize(Buffer *buffer, size_t count, size_t size) {
    buffer->length = 0;
    return buffer_extend(buffer, count * size);
}

Status block_reader_open(BlockReader *reader, Str block) {
    const char *at = block.data;
    size_t count = take_count(&at);
    Str *names = resize(&reader->names, count, sizeof *names);
    if (!names || !resize(&reader->fields, count, sizeof(Field)))
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = take_string(&at);
    reader->header = (Str){block.data, (size_t)(at - block.data)};
    reader->next = at;
    reader->end = block.data + block.length;
    return STATUS_OK;
}

bool block_reader_next(BlockReader *reader, Record *record) {
    if (reader->next == reader->end)
        return false;
    const char *start = reader->next, *at = take_string(&reader->next).data;
    record->bytes = (Str){start, (size_t)(reader->next - start)};
    record->ordinal = take_count(&at);
    record->flags = (uint8_t)*at++;
    record->id = take_string(&at);
    record->rest = at;
    return true;
}

int64_t record_arrival(const Record *record, int64_t of_block) {
    int64_t arrived_at = of_block;
    if (record->flags & HAS_ARRIVAL)
        memcpy(&arrived_at, record->rest, sizeof arrived_at);
    return arrived_at;
}

/* `key` has been taken. */
static inline Field take_field(const char **at, size_t key, const Str *names) {
    size_t tag = key & TAG_MASK;
    Field field = {.name = names[key >> TAG_BITS], .type = FIELD_NUMBER};
    if (tag >= TAG_FALSE)
        return (Field){field.name, FIELD_BOOLEAN, tag == TAG_TRUE};
    if (tag <= TAG_LONG_NUMBER)
        take_bytes(at, &field.number, sizeof field.number);
    else
        field.type = tag == TAG_TEXT ? FIELD_TEXT : FIELD_JSON;
    if (tag != TAG_NUMBER)
        field.text = take_string(at);
    return field;
}

static const char *take_head(const Record *record, Document *document) {
    const char *at = record->rest + (record->flags & HAS_ARRIVAL ? sizeof(int64_t) : 0);
    *document = (Document){.id = record->id, .timestamp = TIME_NONE};
    if (record->flags & HAS_TIMESTAMP)
        take_bytes(&at, &document->timestamp, sizeof document->timestamp);
    if (record->flags & HAS_TEXT)
        document->text = take_string(&at);
    return at;
}

static Status take_arrays(BlockReader *reader, const Record *record, const char *at, Document *document) {
    if (record->flags & HAS_COUNTS) {
        document->term_count = take_count(&at);
        TermCount *counts = resize(&reader->counts, document->term_count, sizeof *counts);
        if (!counts)
            return STATUS_NO_MEMORY;
        for (size_t t = 0; t < document->term_count; t++) {
            counts[t].term = take_string(&at);
            take_bytes(&at, &counts[t].count, sizeof(float));
        }
        document->counts = counts;
    }
    if (record->flags & HAS_VECTOR) {
        document->dimensions = take_count(&at);
        float *vector = resize(&reader->vector, document->dimensions, sizeof *vector);
        if (!vector)
            return STATUS_NO_MEMORY;
        take_bytes(&at, vector, document->dimensions * sizeof *vector);
        document->vector = vector;
    }
    return STATUS_OK;
}

Status block_reader_decode(BlockReader *reader, const Record *record, bool whole, Document *document) {
    const char *at = take_head(record, document);
    if (!whole)
        return STATUS_OK;
    Field *fields = BUFFER_ITEMS(&reader->fields, Field);
    size_t count = take_count(&at);
    for (size_t f = 0; f < count; f++) {
        size_t key = take_count(&at);
        fields[f] = take_field(&at, key, BUFFER_ITEMS(&reader->names, Str));
    }
    document->fields = fields;
    document->field_count = count;
    return take_arrays(reader, record, at, document);
}

Status block_reader_scatter(BlockReader *reader, const Record *record, double *const *columns, size_t row,
                            Document *document) {
    const char *at = take_head(record, document);
    for (size_t count = take_count(&at); count > 0; count--) {
        size_t key = take_count(&at);
        double number, *column = columns[key >> TAG_BITS];
        if ((key & TAG_MASK) == TAG_NUMBER) {
            take_bytes(&at, &number, sizeof number);
        } else {
            Field field = take_field(&at, key, BUFFER_ITEMS(&reader->names, Str));
            number = column ? field_number(&field) : 0;
        }
        if (column)
            column[row] = number;
    }
    return take_arrays(reader, record, at, document);
}

void block_reader_free(BlockReader *reader) {
    buffer_free(&reader->names);
    buffer_free(&reader->fields);
    buffer_free(&reader->counts);
    buffer_free(&reader->vector);
}
