/* What is settled once per corpus, so that its batches agree. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/document/document.h"

/* The numbers of both are stored. */
typedef enum {
    DATE_ORDER_UNKNOWN = 0,
    DATE_ORDER_DAY_FIRST = 1,
    DATE_ORDER_MONTH_FIRST = 2,
    DATE_ORDER_YEAR_FIRST = 3,
} DateOrder;
typedef enum { DECIMAL_UNKNOWN = 0, DECIMAL_POINT = 1, DECIMAL_COMMA = 2 } DecimalMark;

/* The columns that uploads take for the id, the text and the time, and the list that holds JSON's records.
 * The numbers of these and of the sources are stored. */
enum { CHOICE_ID, CHOICE_TEXT, CHOICE_TIME, CHOICE_RECORDS, CHOICE_COUNT };
typedef enum {
    CHOICE_NONE = 0,
    CHOICE_UNRECORDED = 1, /* the documents came before choices were kept */
    CHOICE_GUESSED = 2,
    CHOICE_GIVEN = 3,
} ChoiceSource;

typedef struct {
    ChoiceSource source;
    bool is_new; /* and so is yet to be stored */
    char name[1024];
} ColumnChoice;

/* Starts as {0}. Fields are numbered from 0 in order of arrival and never leave.
 *
 * A value that cannot take its field's type without loss ("unknown" among numbers) keeps its own, so
 * whoever stores a Field stores its type too. */
typedef struct {
    Interner names;
    Buffer types;
    DateOrder date_order;
    DecimalMark decimal_mark;
    size_t dimensions; /* of every vector; 0 before the first */
    ColumnChoice choices[CHOICE_COUNT];
} Schema;

static inline size_t schema_field_count(const Schema *schema) {
    return schema->names.count;
}

/* Ends in a NUL. */
static inline Str schema_field_name(const Schema *schema, size_t field) {
    return interner_get(&schema->names, (uint32_t)field);
}

static inline FieldType schema_field_type(const Schema *schema, size_t field) {
    return BUFFER_ITEMS(&schema->types, FieldType)[field];
}

/* The field's number, or INTERNER_ABSENT. */
static inline uint32_t schema_find(const Schema *schema, Str name) {
    return interner_find(&schema->names, name);
}

/* A field that is there already keeps its type. */
Status schema_add_field(Schema *schema, Str name, FieldType type);

static inline void schema_set_type(Schema *schema, size_t field, FieldType type) {
    BUFFER_ITEMS(&schema->types, FieldType)[field] = type;
}

void schema_free(Schema *schema);

/* "number", "text", "boolean" or "json". */
const char *field_type_name(FieldType type);
