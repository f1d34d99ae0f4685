/* Which columns are features, and the levels of the categorical ones. */
#include "vectorizer.h"

#define MISSING_LEVEL STR("(missing)")

static Status make_room(Arena *arena, size_t count, FieldSet *fields) {
    TRY(ALLOC(arena, fields->numeric, count));
    return ALLOC(arena, fields->categorical, count);
}

static Status add_field(const Column *column, const char *name, FieldSet *fields) {
    if (!column)
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", "fields", "The documents have no field `%.80s`.",
                          name);
    if (column->categorical)
        fields->categorical[fields->categorical_count++] = column;
    else
        fields->numeric[fields->numeric_count++] = column;
    return STATUS_OK;
}

Status fields_choose(Arena *arena, const Dataset *dataset, const TextList *names, FieldSet *fields) {
    size_t count = names->items ? names->count : dataset->column_count;
    if (!count)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_features", "fields",
                          "There is no field to cluster. Name some in `fields`.");
    TRY(make_room(arena, count, fields));
    for (size_t i = 0; i < count; i++) {
        const char *name = names->items ? names->items[i] : dataset->columns[i].name;
        const Column *column = names->items ? dataset_column(dataset, name, false) : &dataset->columns[i];
        TRY(add_field(column ? column : dataset_column(dataset, name, true), name, fields));
    }
    return STATUS_OK;
}

Status fields_match(Arena *arena, const Dataset *dataset, const Vectorizer *vectorizer, FieldSet *fields) {
    DatasetParts parts = vectorizer_parts(vectorizer);
    TRY(make_room(arena, parts.column_count, fields));
    for (size_t i = 0; i < parts.column_count; i++) {
        ColumnRequest request = parts.columns[i];
        TRY(add_field(dataset_column(dataset, request.name, request.categorical), request.name, fields));
    }
    return STATUS_OK;
}

static Status learn_levels(Arena *arena, const Column *column, const Features *features, Column *category) {
    bool missing = false;
    for (size_t row = 0; row < features->rows; row++)
        missing |= column->codes[features->row_documents[row]] < 0;
    *category = (Column){.categorical = true, .level_count = column->level_count};
    TRY(COPY(arena, category->name, column->name, strlen(column->name) + 1));
    TRY(ALLOC(arena, category->levels, column->level_count + 1));
    for (size_t level = 0; level < column->level_count; level++) {
        TRY(str_copy(arena, column->levels[level], &category->levels[level]));
        missing &= !str_equal(column->levels[level], MISSING_LEVEL);
    }
    if (missing)
        category->levels[category->level_count++] = MISSING_LEVEL;
    return STATUS_OK;
}

Status fields_fit(Arena *arena, const FieldSet *fields, const Features *features, Vectorizer *vectorizer) {
    vectorizer->category_count = fields->categorical_count;
    TRY(ALLOC(arena, vectorizer->names, fields->numeric_count));
    TRY(ALLOC(arena, vectorizer->categories, fields->categorical_count));
    for (size_t i = 0; i < fields->numeric_count; i++)
        TRY(str_copy(arena, str_from(fields->numeric[i]->name), &vectorizer->names[i]));
    for (size_t i = 0; i < fields->categorical_count; i++)
        TRY(learn_levels(arena, fields->categorical[i], features, &vectorizer->categories[i]));
    return STATUS_OK;
}

static Status encode(Arena *arena, const Column *column, const Features *features, Column *category) {
    SCOPED(interner_free) Interner given = {0};
    uint32_t *ids; /* by the column's code plus one, so that a missing value is first */
    int32_t *codes;
    TRY(ALLOC(&given.bytes, ids, column->level_count + 1));
    TRY(ALLOC(&given.bytes, codes, column->level_count + 1));
    for (size_t i = 0; i <= column->level_count; i++) {
        TRY(interner_add(&given, i ? column->levels[i - 1] : MISSING_LEVEL, &ids[i]));
        codes[i] = -1;
    }
    for (size_t level = 0; level < category->level_count; level++) {
        uint32_t id = interner_find(&given, category->levels[level]);
        if (id != INTERNER_ABSENT)
            codes[id] = (int32_t)level;
    }
    TRY(ALLOC(arena, category->codes, features->rows));
    for (size_t row = 0; row < features->rows; row++)
        category->codes[row] = codes[ids[column->codes[features->row_documents[row]] + 1]];
    return STATUS_OK;
}

Status fields_encode(Arena *arena, const FieldSet *fields, const Vectorizer *vectorizer, Features *features) {
    features->category_count = vectorizer->category_count;
    TRY(COPY(arena, features->categories, vectorizer->categories, vectorizer->category_count));
    for (size_t i = 0; i < fields->categorical_count; i++)
        TRY(encode(arena, fields->categorical[i], features, &features->categories[i]));
    return STATUS_OK;
}
