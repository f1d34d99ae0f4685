#include "csv_table.h"

#include "kindred/base/caller.h"
#include "kindred/base/numbers.h"
#include "kindred/render/listing.h"

#include <csv.h>

typedef struct {
    size_t start, length;
} Place;

static Status find_place(CsvTable *table, Str name, Place **place) {
    /* Rows mostly name their columns in the same order. */
    uint32_t column = table->last_column + 1 < table->columns.count ? table->last_column + 1 : 0;
    if (!table->columns.count || !str_equal(interner_get(&table->columns, column), name))
        TRY(interner_add(&table->columns, name, &column));
    if (column == BUFFER_COUNT(&table->places, Place))
        buffer_append(&table->places, &(Place){0}, sizeof(Place));
    TRY(buffer_status(&table->places));
    table->last_column = column;
    *place = BUFFER_ITEMS(&table->places, Place) + column;
    return STATUS_OK;
}

static bool needs_quotes(Str text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '"' || text.data[i] == ',' || text.data[i] == ';' ||
            (unsigned char)text.data[i] <= ' ')
            return true;
    return text.length == 0;
}

static bool opens_formula(Str text) {
    return text.length && text.data[0] && strchr("=+-@\t\r", text.data[0]);
}

static void write_cell(Buffer *buffer, Str text, bool guarded) {
    if (!needs_quotes(text)) {
        buffer_append(buffer, "'", guarded);
        buffer_append_str(buffer, text);
        return;
    }
    size_t room = 2 * text.length + 3;
    char *cell = buffer_extend(buffer, room);
    if (!cell)
        return;
    buffer->length -= room - guarded - csv_write(cell + guarded, room - guarded, text.data, text.length);
    if (guarded) {
        cell[0] = '"';
        cell[1] = '\'';
    }
}

/* An apostrophe goes before what a spreadsheet would take for a formula, and before another apostrophe so
 * that an upload can tell the two apart. */
static void write_text(Buffer *buffer, Str text) {
    write_cell(buffer, text, opens_formula(text) || (text.length && text.data[0] == '\''));
}

static void write_users_text(Buffer *buffer, Str text) {
    if (text.length)
        write_cell(buffer, text, opens_formula(text));
}

static void write_users_number(Buffer *buffer, Str text) {
    write_cell(buffer, text, false);
}

static Status set_cell(CsvTable *table, Str column, Str value, void (*write)(Buffer *, Str)) {
    Place *place;
    TRY(find_place(table, column, &place));
    place->start = table->cells.length;
    write(&table->cells, value);
    place->length = table->cells.length - place->start;
    return buffer_status(&table->cells);
}

Status csv_set_plain(CsvTable *table, Str column, Str plain) {
    return set_cell(table, column, plain, buffer_append_str);
}

Status csv_set_text(CsvTable *table, Str column, Str text) {
    return set_cell(table, column, text, write_text);
}

Status csv_set_written(CsvTable *table, Str column, Str cell, bool is_number) {
    return set_cell(table, column, cell, is_number ? write_users_number : write_users_text);
}

static Status append_unpacked(Buffer *buffer, const char *packed) {
    SCOPED(arena_free) Arena scratch = {0};
    Str text;
    TRY(json_unpack(&scratch, packed, &text));
    buffer_append_str(buffer, text);
    return buffer_status(buffer);
}

static Status append_shown(Buffer *cell, const cJSON *item) {
    if (json_lost_a_child(item))
        return FAIL_NO_MEMORY();
    const cJSON *shown = json_get(item, "term");
    shown = shown ? shown : json_get(item, "text");
    shown = shown ? shown : item;
    return cJSON_IsString(shown) ? append_unpacked(cell, shown->valuestring) : json_write(cell, shown);
}

static Status spread(CsvTable *table, Str column, const cJSON *parent) {
    SCOPED(buffer_free) Buffer name = {0};
    size_t index = 0;
    for (const cJSON *child = parent->child; child; child = child->next) {
        name.length = 0;
        buffer_append_str(&name, column);
        buffer_append_str(&name, STR("."));
        if (cJSON_IsObject(parent))
            TRY(append_unpacked(&name, child->string));
        else
            buffer_printf(&name, "%zu", index++);
        TRY(buffer_status(&name));
        TRY(csv_set_tree(table, buffer_str(&name), child));
    }
    return STATUS_OK;
}

Status csv_set_tree(CsvTable *table, Str column, const cJSON *tree) {
    if (json_lost_a_child(tree))
        return FAIL_NO_MEMORY();
    if (cJSON_IsObject(tree) || cJSON_IsNumber(tree->child))
        return spread(table, column, tree);
    SCOPED(buffer_free) Buffer cell = {0};
    for (const cJSON *item = tree->child; item; item = item->next) {
        buffer_append_str(&cell, item == tree->child ? STR("") : STR("; "));
        TRY(append_shown(&cell, item));
    }
    if (!cJSON_IsArray(tree) && !cJSON_IsNull(tree))
        TRY(append_shown(&cell, tree));
    bool plain = cJSON_IsNumber(tree) || cJSON_IsNull(tree);
    return set_cell(table, column, buffer_str(&cell), plain ? buffer_append_str : write_text);
}

static void write_header(CsvTable *table) {
    Buffer *line = &table->output->buffer;
    for (uint32_t column = 0; column < table->columns.count; column++) {
        Str name = interner_get(&table->columns, column);
        const char *tag = memchr(name.data, COLUMN_TAG[0], name.length);
        write_users_text(line, (Str){name.data, tag ? (size_t)(tag - name.data) : name.length});
        buffer_append_str(line, column + 1 < table->columns.count ? STR(",") : STR("\r\n"));
    }
    table->header_length = line->length;
    table->width = table->columns.count;
}

Status csv_end_row(CsvTable *table) {
    Buffer *line = &table->output->buffer;
    if (!table->header_length)
        write_header(table);
    if (table->width < table->columns.count)
        table->narrow_end = spool_length(table->output);
    table->width = table->columns.count;
    for (size_t column = 0; column < table->width; column++) {
        Place *place = BUFFER_ITEMS(&table->places, Place) + column;
        buffer_append(line, ",", column > 0);
        buffer_append(line, buffer_str(&table->cells).data + place->start, place->length);
        *place = (Place){0};
    }
    buffer_append_str(line, STR("\r\n"));
    table->cells.length = 0;
    return spool_settle(table->output);
}

typedef struct {
    const CsvTable *table;
    size_t old_header, narrow; /* bytes of each still to come; the second counts the first too */
    size_t commas;
    bool quoted;
} Padding;

static Status pad_rows(void *context, Str piece) {
    TRY(caller_check());
    Padding *padding = context;
    Buffer *output = &padding->table->output->buffer;
    size_t copied = min_size(padding->old_header, piece.length),
           end = min_size(padding->narrow, piece.length);
    padding->old_header -= copied;
    padding->narrow -= end;
    for (size_t at = copied; at < end; at++) {
        char byte = piece.data[at];
        padding->quoted ^= byte == '"';
        padding->commas += byte == ',' && !padding->quoted;
        if (byte != '\r' || padding->quoted)
            continue;
        buffer_append(output, piece.data + copied, at - copied);
        while (++padding->commas < padding->table->width)
            buffer_append_str(output, STR(","));
        TRY(spool_settle(padding->table->output));
        padding->commas = 0;
        copied = at;
    }
    buffer_append(output, piece.data + copied, piece.length - copied);
    return spool_settle(padding->table->output);
}

Status csv_finish(CsvTable *table) {
    if (!table->header_length)
        write_header(table);
    if (!table->narrow_end)
        return buffer_status(&table->output->buffer);
    SCOPED(spool_free) Spool uneven = *table->output;
    Padding padding = {table, table->header_length, table->narrow_end};
    *table->output = (Spool){.folder = uneven.folder};
    write_header(table);
    return spool_read(&uneven, pad_rows, &padding);
}

void csv_table_free(CsvTable *table) {
    interner_free(&table->columns);
    buffer_free(&table->cells);
    buffer_free(&table->places);
}
