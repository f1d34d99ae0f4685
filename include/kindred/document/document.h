/* One document, as uploads yield it and the store keeps it. It borrows all that it points to.
 *
 * The rest of this room is what all others need to handle documents: a corpus's field types (schema.h), many
 * documents as columns (dataset.h), choosing among them (filter.h), and their numbers and times as text. */
#pragma once

#include "kindred/base/str.h"

#define TIME_NONE INT64_MIN

/* The numbers are stored. */
typedef enum {
    FIELD_NUMBER = 1,
    FIELD_TEXT = 2,
    FIELD_BOOLEAN = 3,
    FIELD_JSON = 4, /* an array or object, kept as JSON text */
} FieldType;

/* A null or missing value is no Field at all. */
typedef struct {
    Str name;
    FieldType type;
    double number; /* finite; 0 or 1 for a boolean */
    Str text;      /* for a number, absent unless it is whole and too long for a double */
} Field;

typedef struct {
    Str term;
    float count;
} TermCount;

typedef struct {
    Str id;
    Str text;
    int64_t timestamp; /* milliseconds since 1970, or TIME_NONE */
    const Field *fields;
    size_t field_count;
    const TermCount *counts; /* NULL when absent; terms are distinct */
    size_t term_count;
    const float *vector; /* NULL when absent; finite */
    size_t dimensions;
    unsigned shadowed; /* the derived fields (derived.h) whose names its corpus has for its own */
} Document;
