#include "kindred/render/listing.h"

#include "csv_table.h"
#include "kindred/base/caller.h"
#include "kindred/base/print.h"
#include "kindred/document/field.h"
#include "kindred/document/time.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CURSOR_SIZE = 64, CURSOR_CHECK_DIGITS = 4 };

typedef struct {
    uint64_t numbers[1 + LISTING_KEYS]; /* the position, then any keys */
    size_t count;                       /* 0 for no cursor */
} Cursor;

struct Listing {
    ListingFormat format;
    Cursor start, next;
    size_t limit, rows;
    bool is_page;
    bool row_is_open, object_is_empty;
    Spool *output;
    CsvTable table;
    Buffer cell;
    Buffer column;  /* the name of one within an object, as in "fields.airline" */
    size_t nesting; /* the length of its "fields.", or 0 outside an object */
    cJSON *extras;
    Error error; /* the first failure */
};

/* Check digits, then the numbers, so that a made-up or cut cursor is refused. */
static const char *write_cursor(const Cursor *cursor, char text[CURSOR_SIZE]) {
    Str bytes = {(const char *)cursor->numbers, cursor->count * sizeof *cursor->numbers};
    int length =
        snprintf(text, CURSOR_SIZE, "%0*x", CURSOR_CHECK_DIGITS, (unsigned)(str_hash(bytes, 0) & 0xffff));
    for (size_t i = 0; i < cursor->count; i++)
        length += snprintf(text + length, CURSOR_SIZE - (size_t)length, "%s%" PRIx64, i ? "_" : "",
                           cursor->numbers[i]);
    return text;
}

static Status refuse_cursor(const char *text) {
    return FAIL_FIELD(STATUS_INVALID, "invalid_cursor", "cursor",
                      "`cursor` must be the `next` of an earlier page, not `%.80s`.", text);
}

static Status read_cursor(const char *text, Cursor *cursor) {
    char expected[CURSOR_SIZE], *end;
    const char *rest = text + strnlen(text, CURSOR_CHECK_DIGITS);
    do {
        cursor->numbers[cursor->count++] = strtoull(rest, &end, 16);
        rest = end + 1;
    } while (*end == '_' && cursor->count < COUNT_OF(cursor->numbers));
    bool sound = strcmp(text, write_cursor(cursor, expected)) == 0 && cursor->numbers[0] <= INT64_MAX;
    return sound ? STATUS_OK : refuse_cursor(text);
}

static Status create(ListingFormat format, size_t limit, Spool *output, Listing **listing) {
    if (!(*listing = malloc(sizeof **listing)))
        return FAIL_NO_MEMORY();
    **listing =
        (Listing){format, .limit = limit, .output = output, .table.output = output, .extras = json_object()};
    return STATUS_OK;
}

Status listing_open_within(const char *key, Spool *output, Listing **listing) {
    buffer_printf(&output->buffer, "{\"%s\":[", key);
    return create(LISTING_JSON, SIZE_MAX, output, listing);
}

Status listing_open(ListingFormat format, size_t limit, const char *cursor, Spool *output,
                    Listing **listing) {
    Cursor start = {0};
    if (cursor && *cursor)
        TRY(read_cursor(cursor, &start));
    TRY(create(format, limit, output, listing));
    (*listing)->start = start;
    (*listing)->is_page = format == LISTING_JSON;
    if (format == LISTING_JSON)
        buffer_append_str(&output->buffer, STR("{\"items\":["));
    return STATUS_OK;
}

void listing_close(Listing **listing) {
    if (!*listing)
        return;
    csv_table_free(&(*listing)->table);
    buffer_free(&(*listing)->cell);
    buffer_free(&(*listing)->column);
    json_free(&(*listing)->extras);
    free(*listing);
    *listing = NULL;
}

size_t listing_start(const Listing *listing) {
    return listing->start.numbers[0];
}

Status listing_start_keys(const Listing *listing, const uint64_t **keys) {
    char text[CURSOR_SIZE];
    const Cursor *start = &listing->start;
    *keys = start->count ? start->numbers + 1 : NULL;
    return !start->count || start->count == COUNT_OF(start->numbers)
               ? STATUS_OK
               : refuse_cursor(write_cursor(start, text));
}

void listing_set_next_keys(Listing *listing, const uint64_t keys[LISTING_KEYS]) {
    memcpy(listing->next.numbers + 1, keys, LISTING_KEYS * sizeof *keys);
    listing->next.count = COUNT_OF(listing->next.numbers);
}

size_t listing_limit(const Listing *listing) {
    return listing->limit;
}

bool listing_is_table(const Listing *listing) {
    return listing->format == LISTING_CSV;
}

cJSON *listing_extras(Listing *listing) {
    return listing->extras;
}

void listing_note_status(Listing *listing, Status status) {
    if (status != STATUS_OK && listing->error.status == STATUS_OK)
        listing->error = *error_last();
}

void listing_columns(Listing *listing, const char *const *names) {
    for (; listing->format == LISTING_CSV && *names; names++)
        listing_note_status(listing, csv_set_plain(&listing->table, str_from(*names), STR("")));
}

static Status end_row(Listing *listing) {
    if (!listing->row_is_open || listing->error.status != STATUS_OK)
        return STATUS_OK;
    listing->row_is_open = false;
    TRY(caller_check());
    if (listing->format == LISTING_CSV)
        return csv_end_row(&listing->table);
    buffer_append_str(&listing->output->buffer, listing->format == LISTING_JSON ? STR("}") : STR("}\n"));
    return spool_settle(listing->output);
}

bool listing_row(Listing *listing, size_t position) {
    listing_note_status(listing, end_row(listing));
    if (listing->error.status != STATUS_OK)
        return false;
    if (listing->rows == listing->limit) {
        if (!listing->next.count)
            listing->next = (Cursor){{position}, 1};
        return false;
    }
    if (listing->format != LISTING_CSV)
        buffer_append_str(&listing->output->buffer,
                          listing->format == LISTING_JSON && listing->rows ? STR(",{") : STR("{"));
    listing->rows++;
    listing->row_is_open = listing->object_is_empty = true;
    return true;
}

static Str column_for(Listing *listing, Str key) {
    if (!listing->nesting)
        return key;
    listing->column.length = listing->nesting;
    buffer_append_str(&listing->column, key);
    listing_note_status(listing, buffer_status(&listing->column));
    return buffer_str(&listing->column);
}

/* Returns where the member's JSON is to be written. */
static Buffer *begin_member(Listing *listing, Str key) {
    if (listing->format == LISTING_CSV) {
        listing->cell.length = 0;
        return &listing->cell;
    }
    Buffer *buffer = &listing->output->buffer;
    buffer_append(buffer, ",", !listing->object_is_empty);
    listing->object_is_empty = false;
    print_quoted(buffer, key);
    buffer_append_str(buffer, STR(":"));
    return buffer;
}

static void end_plain_member(Listing *listing, Str key) {
    if (listing->format != LISTING_CSV)
        return;
    Str cell = buffer_str(&listing->cell);
    listing_note_status(listing, buffer_status(&listing->cell));
    listing_note_status(listing, csv_set_plain(&listing->table, column_for(listing, key),
                                               str_equal(cell, STR("null")) ? STR("") : cell));
}

static void add_number(Listing *listing, Str key, double value) {
    json_write_number(begin_member(listing, key), value);
    end_plain_member(listing, key);
}

static void add_text(Listing *listing, Str key, Str value) {
    if (listing->format == LISTING_CSV)
        listing_note_status(listing, csv_set_text(&listing->table, column_for(listing, key), value));
    else
        print_quoted(begin_member(listing, key), value);
}

void row_cell(Listing *listing, Str column, Str value, bool is_number) {
    listing_note_status(listing, csv_set_written(&listing->table, column, value, is_number));
}

void row_open_object(Listing *listing, const char *key) {
    if (listing->format != LISTING_CSV) {
        buffer_append_str(begin_member(listing, str_from(key)), STR("{"));
        listing->object_is_empty = true;
        return;
    }
    listing->column.length = 0;
    buffer_append_str(&listing->column, str_from(key));
    buffer_append_str(&listing->column, STR("."));
    listing->nesting = listing->column.length;
    listing_note_status(listing, buffer_status(&listing->column));
}

void row_close_object(Listing *listing) {
    if (listing->format != LISTING_CSV)
        buffer_append_str(&listing->output->buffer, STR("}"));
    listing->object_is_empty = false;
    listing->nesting = 0;
}

void row_field(Listing *listing, const Field *field) {
    if (field->type == FIELD_TEXT || (field->type == FIELD_JSON && listing->format == LISTING_CSV)) {
        add_text(listing, field->name, field->text);
    } else if (field->type == FIELD_NUMBER && !field->text.data) {
        add_number(listing, field->name, field->number);
    } else {
        char scratch[NUMBER_TEXT_SIZE];
        buffer_append_str(begin_member(listing, field->name), field_text(field, scratch));
        end_plain_member(listing, field->name);
    }
}

void row_null(Listing *listing, const char *key) {
    row_number(listing, key, NAN);
}

void row_integer(Listing *listing, const char *key, int64_t value) {
    Str name = str_from(key);
    print_integer(begin_member(listing, name), value);
    end_plain_member(listing, name);
}

void row_number(Listing *listing, const char *key, double value) {
    add_number(listing, str_from(key), value);
}

void row_float(Listing *listing, const char *key, float value) {
    row_number(listing, key, float_as_written(value));
}

void row_floats(Listing *listing, const char *key, const float *values, size_t count) {
    if (listing->format == LISTING_CSV) {
        char index[NUMBER_TEXT_SIZE];
        row_open_object(listing, key);
        for (size_t i = 0; i < count; i++)
            add_number(listing, number_format((double)i, index), float_as_written(values[i]));
        row_close_object(listing);
        return;
    }
    Buffer *buffer = begin_member(listing, str_from(key));
    buffer_append_str(buffer, STR("["));
    for (size_t i = 0; i < count; i++) {
        buffer_append(buffer, ",", i > 0);
        json_write_number(buffer, float_as_written(values[i]));
    }
    buffer_append_str(buffer, STR("]"));
}

void row_str(Listing *listing, const char *key, Str value) {
    if (value.data)
        add_text(listing, str_from(key), value);
    else
        row_null(listing, key);
}

void row_text(Listing *listing, const char *key, const char *value) {
    row_str(listing, key, str_from(value));
}

void row_time(Listing *listing, const char *key, int64_t time) {
    char text[TIME_TEXT_SIZE];
    row_str(listing, key, time == TIME_NONE ? (Str){0} : time_format(time, text));
}

static void add_tree(Listing *listing, const char *key, const cJSON *tree) {
    listing_note_status(listing, listing->format == LISTING_CSV
                                     ? csv_set_tree(&listing->table, str_from(key), tree)
                                     : json_write(begin_member(listing, str_from(key)), tree));
}

void row_members(Listing *listing, cJSON *object) {
    if (json_lost_a_child(object))
        listing_note_status(listing, FAIL_NO_MEMORY());
    else
        for (const cJSON *member = object->child; member; member = member->next)
            add_tree(listing, member->string, member);
    cJSON_Delete(object);
}

Status listing_finish(Listing *listing) {
    listing_note_status(listing, end_row(listing));
    if (listing->error.status != STATUS_OK) {
        *error_last() = listing->error;
        return listing->error.status;
    }
    if (listing->format == LISTING_CSV)
        return csv_finish(&listing->table);
    Buffer *buffer = &listing->output->buffer;
    if (listing->format == LISTING_JSON) {
        char next[CURSOR_SIZE];
        if (listing->is_page)
            json_add_text(listing->extras, "next",
                          listing->next.count ? write_cursor(&listing->next, next) : NULL);
        buffer_append_str(buffer, STR("]"));
        size_t brace = buffer->length;
        TRY(json_write(buffer, listing->extras));
        buffer->data[brace] = ',';
        buffer_append_str(buffer, STR("\n"));
    }
    return buffer_status(buffer);
}
