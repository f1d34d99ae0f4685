/* Gathers documents, one at a time, into a Dataset's columns. */
#include "kindred/document/dataset.h"

#include "kindred/base/interner.h"
#include "kindred/base/numbers.h"
#include "kindred/document/derived.h"
#include "kindred/document/field.h"

#include <math.h>
#include <stdlib.h>

/* Blocks of text grow with the dataset between these, so that a small one wastes little. */
enum { LEAST_TEXT_BLOCK = 4096, MOST_TEXT_BLOCK = 256 * 1024 };

typedef struct {
    uint32_t name;
    bool categorical, may_be_derived;
    Buffer values;
    Interner levels;
} ColumnBuilder;

struct DatasetBuilder {
    DatasetParts parts;
    size_t count, expected, dimensions;
    Arena scratch, kept;
    char *spare; /* ids and texts are packed into blocks of `kept` */
    size_t spare_size;
    Buffer ids, texts, timestamps, vectors, starts, terms, values;
    Interner term_names, column_names;
    ColumnBuilder *columns;
    const Field **found; /* by column name, for the document in hand */
};

static Status reserve(const DatasetBuilder *builder, Buffer *buffer, size_t item_size) {
    TRY(buffer_reserve(buffer, (builder->expected + 1) * item_size));
    prefer_huge_pages(buffer->data, buffer->capacity);
    return STATUS_OK;
}

static Status prepare(DatasetBuilder *builder, const DatasetParts *parts) {
    if (!parts->without_ids)
        TRY(reserve(builder, &builder->ids, sizeof(Str)));
    if (parts->texts)
        TRY(reserve(builder, &builder->texts, sizeof(Str)));
    BUFFER_PUSH(&builder->starts, size_t, 0);
    TRY(ALLOC(&builder->scratch, builder->found, parts->column_count));
    TRY(ALLOC(&builder->scratch, builder->columns, parts->column_count));
    for (size_t c = 0; c < parts->column_count; c++) {
        ColumnBuilder *column = &builder->columns[c];
        column->categorical = parts->columns[c].categorical;
        column->may_be_derived = derived_find(str_from(parts->columns[c].name), 0) != NOT_DERIVED;
        TRY(interner_add(&builder->column_names, str_from(parts->columns[c].name), &column->name));
        TRY(reserve(builder, &column->values, column->categorical ? sizeof(int32_t) : sizeof(double)));
    }
    return buffer_status(&builder->starts);
}

Status dataset_builder_create(const DatasetParts *parts, size_t expected, DatasetBuilder **builder) {
    if (!(*builder = malloc(sizeof **builder)))
        return FAIL_NO_MEMORY();
    **builder = (DatasetBuilder){.parts = *parts, .expected = expected};
    Status status = prepare(*builder, parts);
    if (status != STATUS_OK)
        dataset_builder_free(builder);
    return status;
}

/* Each copy ends in a NUL, since blocks come zeroed. */
static Status add_string(DatasetBuilder *builder, Buffer *list, Str text) {
    if (text.data && builder->spare_size <= text.length) {
        size_t size = text.length + min_size(LEAST_TEXT_BLOCK + builder->kept.size / 4, MOST_TEXT_BLOCK);
        TRY(ALLOC(&builder->kept, builder->spare, size));
        builder->spare_size = size;
    }
    if (text.data) {
        text.data = memcpy(builder->spare, text.data, text.length);
        builder->spare += text.length + 1;
        builder->spare_size -= text.length + 1;
    }
    buffer_append(list, &text, sizeof text);
    return list->failed ? STATUS_NO_MEMORY : STATUS_OK;
}

static Status add_counts(DatasetBuilder *builder, const Document *document) {
    uint32_t *terms = buffer_extend(&builder->terms, document->term_count * sizeof *terms);
    float *values = buffer_extend(&builder->values, document->term_count * sizeof *values);
    if (!terms || !values)
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < document->term_count; i++) {
        TRY(interner_add(&builder->term_names, document->counts[i].term, &terms[i]));
        values[i] = document->counts[i].count;
    }
    BUFFER_PUSH(&builder->starts, size_t, BUFFER_COUNT(&builder->terms, uint32_t));
    return buffer_status(&builder->starts);
}

static Status add_missing_vectors(DatasetBuilder *builder, size_t count) {
    size_t dimensions = builder->dimensions;
    float *rows = buffer_extend(&builder->vectors, count * dimensions * sizeof *rows);
    if (!rows)
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < count * dimensions; i++)
        rows[i] = i % dimensions ? 0 : NAN;
    return STATUS_OK;
}

/* The first vector settles the length of all. */
static Status expect_dimensions(DatasetBuilder *builder, size_t dimensions) {
    if (builder->dimensions == dimensions)
        return STATUS_OK;
    if (builder->dimensions)
        return FAIL_FIELD(STATUS_INVALID, "vector_length", "vector",
                          "A vector has %zu numbers, but the earlier ones have %zu.", dimensions,
                          builder->dimensions);
    builder->dimensions = dimensions;
    TRY(reserve(builder, &builder->vectors, dimensions * sizeof(float)));
    return add_missing_vectors(builder, builder->count);
}

static Status add_vector(DatasetBuilder *builder, const Document *document) {
    if (!document->vector || !document->dimensions)
        return add_missing_vectors(builder, 1);
    TRY(expect_dimensions(builder, document->dimensions));
    buffer_append(&builder->vectors, document->vector, document->dimensions * sizeof(float));
    return buffer_status(&builder->vectors);
}

static void find_fields(DatasetBuilder *builder, const Document *document) {
    const Interner *names = &builder->column_names;
    memset(builder->found, 0, names->count * sizeof *builder->found);
    /* Fields mostly come in the order asked for, which spares the hashing. */
    uint32_t next = 0;
    for (size_t i = 0; i < document->field_count; i++) {
        Str name = document->fields[i].name;
        bool in_order = next < names->count && str_equal(interner_get(names, next), name);
        uint32_t id = in_order ? next : interner_find(names, name);
        if (id != INTERNER_ABSENT) {
            builder->found[id] = &document->fields[i];
            next = id + 1;
        }
    }
}

static Status add_columns(DatasetBuilder *builder, const Document *document) {
    find_fields(builder, document);
    for (size_t c = 0; c < builder->parts.column_count; c++) {
        ColumnBuilder *column = &builder->columns[c];
        const Field *field = builder->found[column->name];
        Field derived;
        if (column->may_be_derived)
            TRY(document_value(document, interner_get(&builder->column_names, column->name), &derived,
                               &field));
        if (column->categorical) {
            char scratch[NUMBER_TEXT_SIZE];
            uint32_t code = INTERNER_ABSENT;
            if (field)
                TRY(interner_add(&column->levels, field_text(field, scratch), &code));
            BUFFER_PUSH(&column->values, uint32_t, code);
        } else {
            BUFFER_PUSH(&column->values, double, field_number(field));
        }
        if (column->values.failed)
            return STATUS_NO_MEMORY;
    }
    return STATUS_OK;
}

Status dataset_builder_add(DatasetBuilder *builder, const Document *document) {
    const DatasetParts *parts = &builder->parts;
    if (parts->vectors)
        TRY(add_vector(builder, document));
    if (!parts->without_ids)
        TRY(add_string(builder, &builder->ids, document->id));
    if (parts->texts)
        TRY(add_string(builder, &builder->texts, document->text));
    if (parts->timestamps)
        BUFFER_PUSH(&builder->timestamps, int64_t, document->timestamp);
    if (parts->counts)
        TRY(add_counts(builder, document));
    if (parts->column_count)
        TRY(add_columns(builder, document));
    builder->count++;
    return STATUS_OK;
}

/* Appends `codes`, translated from the numbering of `theirs` to that of `known`. INTERNER_ABSENT stays. */
static Status absorb_codes(Interner *known, Buffer *target, const Interner *theirs, const Buffer *codes) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *ours, *added = buffer_extend(target, codes->length);
    if (!added)
        return STATUS_NO_MEMORY;
    TRY(ALLOC(&scratch, ours, theirs->count));
    for (uint32_t code = 0; code < theirs->count; code++)
        TRY(interner_add(known, interner_get(theirs, code), &ours[code]));
    for (size_t i = 0; i < BUFFER_COUNT(codes, uint32_t); i++) {
        uint32_t code = BUFFER_ITEMS(codes, uint32_t)[i];
        added[i] = code == INTERNER_ABSENT ? code : ours[code];
    }
    return STATUS_OK;
}

static Status absorb_items(Buffer *target, const Buffer *items) {
    TRY(buffer_status(items));
    if (items->length)
        buffer_append_str(target, buffer_str(items));
    return buffer_status(target);
}

static Status absorb_counts(DatasetBuilder *builder, const DatasetBuilder *later) {
    size_t before = BUFFER_COUNT(&builder->terms, uint32_t);
    for (size_t d = 1; d <= later->count; d++)
        BUFFER_PUSH(&builder->starts, size_t, before + BUFFER_ITEMS(&later->starts, size_t)[d]);
    TRY(absorb_codes(&builder->term_names, &builder->terms, &later->term_names, &later->terms));
    return absorb_items(&builder->values, &later->values);
}

static Status absorb_vectors(DatasetBuilder *builder, const DatasetBuilder *later) {
    if (!later->dimensions)
        return add_missing_vectors(builder, later->count);
    TRY(expect_dimensions(builder, later->dimensions));
    return absorb_items(&builder->vectors, &later->vectors);
}

Status dataset_builder_absorb(DatasetBuilder *builder, DatasetBuilder *later) {
    arena_absorb(&builder->kept, &later->kept);
    TRY(absorb_items(&builder->ids, &later->ids));
    TRY(absorb_items(&builder->texts, &later->texts));
    TRY(absorb_items(&builder->timestamps, &later->timestamps));
    if (builder->parts.vectors)
        TRY(absorb_vectors(builder, later));
    if (builder->parts.counts)
        TRY(absorb_counts(builder, later));
    for (size_t c = 0; c < builder->parts.column_count; c++) {
        ColumnBuilder *ours = &builder->columns[c], *theirs = &later->columns[c];
        TRY(ours->categorical ? absorb_codes(&ours->levels, &ours->values, &theirs->levels, &theirs->values)
                              : absorb_items(&ours->values, &theirs->values));
    }
    builder->count += later->count;
    return STATUS_OK;
}

typedef struct {
    Str text;
    double number; /* INFINITY for a text, which sorts it after the numbers */
    uint32_t code;
} Level;

static int compare_levels(const void *left, const void *right) {
    const Level *a = left, *b = right;
    return a->number != b->number ? (a->number < b->number ? -1 : 1) : str_compare(a->text, b->text);
}

static Status sort_levels(ColumnBuilder *built, size_t count, Arena *arena, Column *column) {
    SCOPED(arena_free) Arena scratch = {0};
    Level *levels;
    int32_t *ranks;
    column->level_count = built->levels.count;
    TRY(ALLOC(&scratch, levels, column->level_count));
    TRY(ALLOC(&scratch, ranks, column->level_count));
    TRY(ALLOC(arena, column->levels, column->level_count));
    for (uint32_t code = 0; code < column->level_count; code++) {
        levels[code] = (Level){.text = interner_get(&built->levels, code), .code = code};
        if (!number_parse(levels[code].text, &levels[code].number))
            levels[code].number = INFINITY;
    }
    qsort(levels, column->level_count, sizeof *levels, compare_levels);
    for (size_t rank = 0; rank < column->level_count; rank++) {
        column->levels[rank] = levels[rank].text;
        ranks[levels[rank].code] = (int32_t)rank;
    }
    for (size_t d = 0; d < count; d++)
        column->codes[d] = column->codes[d] < 0 ? -1 : ranks[column->codes[d]];
    arena_absorb(arena, &built->levels.bytes);
    return STATUS_OK;
}

static Status finish_columns(DatasetBuilder *builder, Arena *arena, Dataset *dataset) {
    TRY(ALLOC(arena, dataset->columns, builder->parts.column_count));
    dataset->column_count = builder->parts.column_count;
    for (size_t c = 0; c < dataset->column_count; c++) {
        ColumnBuilder *built = &builder->columns[c];
        Column *column = &dataset->columns[c];
        column->name = interner_get(&builder->column_names, built->name).data;
        column->categorical = built->categorical;
        if (built->categorical) {
            TRY(BUFFER_FINISH(&built->values, arena, column->codes));
            TRY(sort_levels(built, dataset->count, arena, column));
        } else {
            TRY(BUFFER_FINISH(&built->values, arena, column->numbers));
        }
    }
    arena_absorb(arena, &builder->column_names.bytes);
    return STATUS_OK;
}

static Status finish_counts(DatasetBuilder *builder, Arena *arena, CountTable *counts) {
    TRY(BUFFER_FINISH(&builder->starts, arena, counts->starts));
    TRY(BUFFER_FINISH(&builder->terms, arena, counts->terms));
    TRY(BUFFER_FINISH(&builder->values, arena, counts->values));
    TRY(BUFFER_FINISH(&builder->term_names.strings, arena, counts->names));
    counts->name_count = builder->term_names.count;
    arena_absorb(arena, &builder->term_names.bytes);
    return STATUS_OK;
}

Status dataset_builder_finish(DatasetBuilder *builder, Arena *arena, Dataset *dataset) {
    const DatasetParts *parts = &builder->parts;
    *dataset = (Dataset){.count = builder->count, .dimensions = builder->dimensions};
    arena_absorb(arena, &builder->kept);
    if (!parts->without_ids)
        TRY(BUFFER_FINISH(&builder->ids, arena, dataset->ids));
    if (parts->texts)
        TRY(BUFFER_FINISH(&builder->texts, arena, dataset->texts));
    if (parts->timestamps)
        TRY(BUFFER_FINISH(&builder->timestamps, arena, dataset->timestamps));
    if (parts->vectors)
        TRY(BUFFER_FINISH(&builder->vectors, arena, dataset->vectors));
    if (parts->counts)
        TRY(finish_counts(builder, arena, &dataset->counts));
    return parts->column_count ? finish_columns(builder, arena, dataset) : STATUS_OK;
}

void dataset_builder_free(DatasetBuilder **pointer) {
    DatasetBuilder *builder = *pointer;
    if (!builder)
        return;
    for (size_t c = 0; builder->columns && c < builder->parts.column_count; c++) {
        buffer_free(&builder->columns[c].values);
        interner_free(&builder->columns[c].levels);
    }
    Buffer *buffers[] = {&builder->ids,    &builder->texts, &builder->timestamps, &builder->vectors,
                         &builder->starts, &builder->terms, &builder->values};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    interner_free(&builder->term_names);
    interner_free(&builder->column_names);
    arena_free(&builder->scratch);
    arena_free(&builder->kept);
    free(builder);
    *pointer = NULL;
}
