/* Makes the columns from the header row, and names the fields that they will be. */
#include "table.h"

#include "kindred/document/derived.h"

#include <strings.h>

static Str after_dot(Str name) {
    const char *rest = (const char *)memchr(name.data, '.', name.length) + 1;
    return (Str){rest, name.length - (size_t)(rest - name.data)};
}

static bool is_download(const Str *header, size_t width) {
    if (width < 3 || !str_equal(header[0], STR("id")) || !str_equal(header[1], STR("text")) ||
        !str_equal(header[2], STR("timestamp")))
        return false;
    for (size_t i = 3; i < width; i++)
        if (!starts_with(header[i], STR("fields.")) && !starts_with(header[i], STR("counts.")) &&
            !starts_with(header[i], STR("vector.")) && !starts_with(header[i], STR(DERIVED_KEY ".")))
            return false;
    return true;
}

static bool header_has(const Table *table, const Str *header, Str name) {
    for (size_t i = 0; i < table->width; i++)
        if (str_equal(cell_trim(header[i]), name))
            return true;
    return false;
}

/* A corpus keeps the first spelling of a name, so "Score" joins its "score", unless the table has both. */
static Str corpus_spelling(const Table *table, const Str *header, Str name) {
    const Schema *schema = table->ingest->request.schema;
    if (schema_find(schema, name) != INTERNER_ABSENT)
        return name;
    for (size_t field = 0; field < schema_field_count(schema); field++) {
        Str known = schema_field_name(schema, field);
        if (known.length == name.length && strncasecmp(known.data, name.data, name.length) == 0)
            return header_has(table, header, known) ? name : known;
    }
    return name;
}

/* A survey names its columns with whole questions. Room is left for the number of a repeated name. */
static void append_shortened(Buffer *made, Str name) {
    char start[NAME_LIMIT - 16];
    str_copy_valid(start, sizeof start, name);
    buffer_printf(made, "%s…", start);
}

static Status name_column(Table *table, const Str *header, size_t index, Str name) {
    Ingest *ingest = table->ingest;
    TableColumn *column = &table->columns[index];
    bool prefixed = table->is_download && index >= ROLE_COUNT;
    if (prefixed && !starts_with(name, STR("fields."))) {
        column->spread = starts_with(name, STR("counts."))   ? SPREAD_COUNTS
                         : starts_with(name, STR("vector.")) ? SPREAD_VECTOR
                                                             : SPREAD_DERIVED;
        column->meaning.role = ROLE_NONE;
        table->has_spread = true;
        return str_copy(&ingest->scratch, after_dot(name), &column->name);
    }
    column->unnamed = !name.length || starts_with(name, STR("Unnamed: "));
    column->meaning = prefixed ? (NameMeaning){ROLE_NONE, 0} : name_meaning(name);
    TRY(str_copy(&ingest->scratch, name, &column->name));
    column->holds_ids = !table->is_download && (column->meaning.role == ROLE_ID || name_ends_in_id(name));
    if (prefixed)
        name = after_dot(name);
    SCOPED(buffer_free) Buffer made = {0};
    if (column->unnamed)
        buffer_printf(&made, "column_%zu", index + 1);
    else if (name.length > NAME_LIMIT)
        append_shortened(&made, name);
    else
        buffer_append_str(&made, prefixed ? name : corpus_spelling(table, header, name));
    while (!prefixed && !made.failed && interner_find(&ingest->names, buffer_str(&made)) != INTERNER_ABSENT)
        buffer_printf(&made, "_%zu", index + 1);
    TRY(buffer_status(&made));
    TRY(input_field_find(ingest, buffer_str(&made), &column->field_id));
    if (column->unnamed)
        column->name = input_field(ingest, column->field_id)->name;
    return STATUS_OK;
}

Status columns_name(Table *table, const Str *header, size_t width) {
    TRY(ALLOC(&table->ingest->scratch, table->columns, width));
    table->width = width;
    table->is_download = table->shape->header_line == 1 && is_download(header, width);
    for (size_t i = 0; i < width; i++) {
        Str name = table->shape->header_line ? cell_trim(header[i]) : STR("");
        TRY(name_column(table, header, i, name));
        TRY(str_copy(&table->ingest->scratch, table->shape->header_line ? header[i] : table->columns[i].name,
                     &table->columns[i].title));
        if (name.length || !table->shape->header_line)
            table->named_width = i + 1;
    }
    return STATUS_OK;
}
