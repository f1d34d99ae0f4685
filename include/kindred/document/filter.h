/* Which documents a request is about. A document must pass every part that is set. */
#pragma once

#include "kindred/document/document.h"
#include "kindred/text/search.h"

/* A value as the user wrote it; it matches by the type of the document's field, so "5.0" matches the
 * number 5 and "true" the boolean. An absent `text` (JSON's null) matches a missing field. */
typedef struct {
    Str text;
    double number; /* NAN unless `text` is a number */
} FilterValue;

/* The field has one of the values. Unless a field has that name, "id" is the document's id. */
typedef struct {
    Str field;
    FilterValue *values;
    size_t value_count;
} Condition;

/* Starts as FILTER_ALL. Set `from` and `to` directly, and the rest through the functions below. */
typedef struct {
    int64_t from; /* inclusive, or TIME_NONE; either bound leaves out documents without a time */
    int64_t to;   /* exclusive, or TIME_NONE */
    Condition *where;
    size_t where_count;
    Str q; /* as given, or absent */
    SearchWord *words;
    size_t word_count;
} Filter;

#define FILTER_ALL ((Filter){.from = TIME_NONE, .to = TIME_NONE})

/* Copies both. Called again for the same field, it adds another value that the field may have. */
Status filter_add_value(Arena *arena, Filter *filter, Str field, Str value);

/* The text must match `q`, as search_parse() reads it. */
Status filter_set_words(Arena *arena, Filter *filter, Str q);

/* From a query string: "from", "to", "q" or "where.NAME". `*taken` is false for any other name. */
Status filter_parse_option(Arena *arena, Filter *filter, const char *name, Str value, bool *taken);

/* Fails when `from` is after `to`. */
Status filter_check(const Filter *filter);

bool filter_is_empty(const Filter *filter);

/* Appends bytes that no filter with another meaning would. */
void filter_write_key(const Filter *filter, Buffer *key);

/* `field` is NULL when it is missing. */
bool condition_holds(const Condition *condition, const Field *field);

/* Reads the fields only with `where`, which may name derived ones. Any number of threads may call it. */
Status filter_matches(const Filter *filter, const Document *document, bool *matches);
