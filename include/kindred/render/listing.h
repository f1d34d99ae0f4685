/* How a service hands over a list. The same loop yields a JSON page, or the whole list as CSV or NDJSON in
 * bounded memory:
 *
 *     for (size_t i = listing_start(listing); i < count && listing_row(listing, i); i++) {
 *         row_str(listing, "id", ids[i]);
 *         row_float(listing, "score", scores[i]);
 *     }
 *
 * A position is any number from 0 up from which the service can go on: an index, a rowid. The position of the
 * first row that did not fit becomes the cursor. Nothing needs checking: after a failure listing_row() is
 * false, and listing_finish() reports it. The rows wait in a Spool, so a slow client holds nothing of the
 * service's.
 *
 * In CSV the columns are all the keys met, in any row. An object becomes a column for each member
 * ("fields.airline") and so does an array of numbers ("weights.0"). Any other array is one cell, its items
 * joined by "; " and an object among them shown by its `term` or `text`.
 */
#pragma once

#include "kindred/base/spool.h"
#include "kindred/document/document.h"
#include "kindred/render/json.h"

typedef struct Listing Listing;

/* The position at which to begin, that row included; 0 on the first page. */
size_t listing_start(const Listing *listing);

/* The most rows that will be taken; SIZE_MAX for a whole list. One more must be offered if there is one. */
size_t listing_limit(const Listing *listing);

/* Whether it is CSV, where a member that a row leaves out shows as a blank. */
bool listing_is_table(const Listing *listing);

/* Begins a row. False when the page is full: stop there. */
bool listing_row(Listing *listing, size_t position);

/* In a sorted list that may change between pages, the cursor also carries the sort keys of its row, which
 * keep the place when the row has gone. Set them when listing_row() is false. At the start, *keys is NULL on
 * the first page, and a cursor without keys is refused. */
enum { LISTING_KEYS = 2 };
void listing_set_next_keys(Listing *listing, const uint64_t keys[LISTING_KEYS]);
Status listing_start_keys(const Listing *listing, const uint64_t **keys);

/* The row's members, with the conventions of json_add_*(). */
void row_null(Listing *listing, const char *key);
void row_integer(Listing *listing, const char *key, int64_t value);
void row_number(Listing *listing, const char *key, double value);
void row_float(Listing *listing, const char *key, float value);
void row_floats(Listing *listing, const char *key, const float *values, size_t count);
void row_text(Listing *listing, const char *key, const char *value);
void row_str(Listing *listing, const char *key, Str value);
void row_time(Listing *listing, const char *key, int64_t time);

/* For CSV only: a cell as its user wrote it, but guarded if it could be a formula. What follows COLUMN_TAG in
 * a column's name is not shown, so that two may look the same. No UTF-8 has that byte. */
#define COLUMN_TAG "\xFF"
void row_cell(Listing *listing, Str column, Str value, bool is_number);

/* An object within the row, one level deep, whose members are fields. */
void row_open_object(Listing *listing, const char *key);
void row_field(Listing *listing, const Field *field);
void row_close_object(Listing *listing);

/* Adds each member of an object and takes it over, so that the function that builds a resource for its own
 * URL serves its list too. */
void row_members(Listing *listing, cJSON *object);

/* An object whose members go beside `items` in a JSON page. */
cJSON *listing_extras(Listing *listing);

/* Keeps a failure for listing_finish(), as the row_ functions do with theirs. */
void listing_note_status(Listing *listing, Status status);

/* Optional: CSV's first columns, so that a list with no rows has a header. CHOICES("id", "cluster"). */
void listing_columns(Listing *listing, const char *const *names);

/* For the HTTP layer. */

typedef enum { LISTING_JSON, LISTING_CSV, LISTING_NDJSON } ListingFormat;

/* `cursor` may be NULL. `output` must be empty. */
Status listing_open(ListingFormat format, size_t limit, const char *cursor, Spool *output, Listing **listing);

/* A whole list as the member `key` of a JSON object, whose other members, one at least, are the extras. */
Status listing_open_within(const char *key, Spool *output, Listing **listing);

Status listing_finish(Listing *listing);
void listing_close(Listing **listing);
