#include "table.h"

#include "kindred/document/date_parser.h"

#include <strings.h>

enum { EXACT_DIGITS = 15 };

static Str after_dot(Str name) {
    const char *rest = (const char *)memchr(name.data, '.', name.length) + 1;
    return (Str){rest, name.length - (size_t)(rest - name.data)};
}

static bool is_download(const Str *header, size_t width) {
    if (width < 3 || !str_equal(header[0], STR("id")) || !str_equal(header[1], STR("text")) ||
        !str_equal(header[2], STR("timestamp")))
        return false;
    for (size_t i = 3; i < width; i++)
        if (!cell_starts(header[i], STR("fields.")) && !cell_starts(header[i], STR("counts.")) &&
            !cell_starts(header[i], STR("vector.")))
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
    const Schema *schema = table->reader->request.schema;
    if (schema_find(schema, name) != INTERNER_ABSENT)
        return name;
    for (size_t field = 0; field < schema_field_count(schema); field++) {
        Str known = schema_field_name(schema, field);
        if (known.length == name.length && strncasecmp(known.data, name.data, name.length) == 0)
            return header_has(table, header, known) ? name : known;
    }
    return name;
}

static Status name_column(Table *table, const Str *header, size_t index, Str name) {
    Reader *reader = table->reader;
    TableColumn *column = &table->columns[index];
    bool prefixed = table->is_download && index >= ROLE_COUNT;
    if (prefixed && !cell_starts(name, STR("fields."))) {
        column->spread = cell_starts(name, STR("counts.")) ? SPREAD_COUNTS : SPREAD_VECTOR;
        column->meaning.role = ROLE_NONE;
        table->has_spread = true;
        return str_copy(&reader->scratch, after_dot(name), &column->name);
    }
    column->unnamed = !name.length || cell_starts(name, STR("Unnamed: "));
    column->meaning = prefixed ? (Meaning){ROLE_NONE, 0} : name_meaning(name);
    TRY(str_copy(&reader->scratch, name, &column->name));
    column->holds_ids = !table->is_download && (column->meaning.role == ROLE_ID || name_ends_in_id(name));
    if (prefixed)
        name = after_dot(name);
    SCOPED(buffer_free) Buffer made = {0};
    if (column->unnamed)
        buffer_printf(&made, "column_%zu", index + 1);
    else
        buffer_append_str(&made, prefixed ? name : corpus_spelling(table, header, name));
    while (!prefixed && !made.failed && interner_find(&reader->names, buffer_str(&made)) != INTERNER_ABSENT)
        buffer_printf(&made, "_%zu", index + 1);
    TRY(buffer_status(&made));
    TRY(slot_find(reader, buffer_str(&made), &column->slot));
    if (column->unnamed)
        column->name = slot_at(reader, column->slot)->name;
    return STATUS_OK;
}

Status columns_name(Table *table, const Str *header, size_t width) {
    TRY(ALLOC(&table->reader->scratch, table->columns, width));
    table->width = width;
    table->is_download = table->shape->header_line == 1 && is_download(header, width);
    for (size_t i = 0; i < width; i++) {
        Str name = table->shape->header_line ? cell_trim(header[i]) : STR("");
        TRY(name_column(table, header, i, name));
        if (name.length || !table->shape->header_line)
            table->named_width = i + 1;
    }
    return roles_take_options(table);
}

/* A spreadsheet keeps fifteen digits of a number and writes zeros for the rest. */
static void observe_id(TableColumn *column, Str cell) {
    column->pointed_ids += cell_without_point(cell).length < cell.length;
    if (cell.length <= EXACT_DIGITS + 1 || !cell_is_digits(cell))
        return;
    size_t digits = cell.length;
    while (digits > EXACT_DIGITS && cell.data[digits - 1] == '0')
        digits--;
    column->long_ids++;
    column->rounded_ids += digits == EXACT_DIGITS;
}

static void observe_time(const Table *table, TableColumn *column, Str cell) {
    if (looks_like_time(table->reader, cell)) {
        column->times++;
        if (cell.length < 4 || !cell_is_digits((Str){cell.data, 4}))
            dates_observe(&column->dates, cell);
    } else {
        column->clocks += looks_like_clock(cell);
        column->serial_days += looks_like_serial_day(cell);
    }
}

void column_observe(const Table *table, TableColumn *column, Str cell, size_t line) {
    NumberStyle style =
        table->is_download && memchr(cell.data, ',', cell.length) ? NOT_A_NUMBER : cell_style(cell);
    if (style == NOT_A_NUMBER) {
        Field boolean;
        if (cell_absence(cell) != PRESENT)
            return;
        column->booleans += cell_boolean(cell, &boolean);
        column->vectors += cell.data[0] == '[';
        column->short_codes +=
            cell.length <= 4 && cell.length > 1 && cell.data[1] >= 'A' && cell.data[1] <= 'Z';
        if (!column->stray_line) {
            column->stray_line = line;
            str_copy_valid(column->stray, sizeof column->stray, cell);
        }
    } else if (style == UNSURE_NUMBER && !*column->unsure) {
        str_copy_valid(column->unsure, sizeof column->unsure, cell);
    } else if (style == COMMA_NUMBER) {
        column->pairs += cell_is_pair(cell);
    }
    column->present++;
    column->styles[style]++;
    column->digits += column->unnamed && cell_is_digits(cell);
    if (column->meaning.role == ROLE_ID)
        observe_id(column, cell);
    else if (column->meaning.role == ROLE_TIME)
        observe_time(table, column, cell);
}

/* Commas among digits part the items of a list under the name of an id, between long numbers of like length,
 * or where they are the delimiter and another column has decimal points. */
static void find_lists(Table *table) {
    bool has_points = false, declared = table->reader->request.options->decimal + 1 == DECIMAL_COMMA;
    EACH_COLUMN(column, table)
        has_points |=
            column->styles[POINT_NUMBER] && !column->styles[COMMA_NUMBER] && !column->styles[NOT_A_NUMBER];
    has_points &= table->shape->dialect.delimiter == ',';
    EACH_COLUMN(column, table) {
        size_t commas = column->styles[COMMA_NUMBER];
        column->holds_lists =
            column->holds_ids ? commas || strchr(column->unsure, ',')
                              : commas && !declared &&
                                    (column->pairs == commas || (has_points && column->styles[WHOLE_NUMBER]));
    }
}

static DecimalMark shown_mark(const TableColumn *column) {
    if (column->holds_lists)
        return DECIMAL_UNKNOWN;
    size_t points = column->styles[POINT_NUMBER], commas = column->styles[COMMA_NUMBER];
    return points > commas ? DECIMAL_POINT : commas > points ? DECIMAL_COMMA : DECIMAL_UNKNOWN;
}

/* Mostly numbers, or some numbers beside what may be others written in another way: (1.50), 1.50-, 15%. */
static bool seems_meant_as_numbers(const TableColumn *column) {
    size_t strays = column->styles[NOT_A_NUMBER];
    if (!strays || strays == column->present || cell_is_digits(str_from(column->stray)))
        return false;
    return 2 * strays <= column->present || !column->stray[strspn(column->stray, "0123456789.,()-%$ ")];
}

static void choose_type(const Table *table, TableColumn *column) {
    const size_t *styles = column->styles;
    size_t strays = styles[NOT_A_NUMBER];
    bool both_marks = styles[POINT_NUMBER] && styles[COMMA_NUMBER];
    FieldType settled = slot_at(table->reader, column->slot)->settled;
    column->type = settled                                       ? settled
                   : !column->present                            ? FIELD_TEXT
                   : column->booleans == column->present         ? FIELD_BOOLEAN
                   : strays || both_marks || column->holds_lists ? FIELD_TEXT
                                                                 : FIELD_NUMBER;
    /* Among codes such as EU and APAC, NA is one too. */
    column->keeps_markers = table->is_download || (column->present && column->short_codes == column->present);
    if (settled || !column->is_field || (column->holds_lists && column->holds_ids))
        return;
    if (!strays && column->holds_lists)
        reader_warn(table->reader,
                    "`%s` was kept as text, since its commas seem to part lists. If they are decimal marks, "
                    "say `decimal=comma`.",
                    column->name.data);
    else if (!strays && both_marks)
        reader_warn(table->reader,
                    "`%s` was kept as text, since it has both decimal points and decimal commas.",
                    column->name.data);
    else if (seems_meant_as_numbers(column))
        reader_warn(table->reader, "`%s` was kept as text, since `%s` on line %zu is not a number.",
                    column->name.data, column->stray, column->stray_line);
}

/* The mark that the table's number columns show, if they agree. */
static DecimalMark table_mark(const Table *table) {
    bool shown[DECIMAL_COMMA + 1] = {0};
    EACH_COLUMN(column, table)
        shown[shown_mark(column)] |= column->is_field && column->type == FIELD_NUMBER;
    return shown[DECIMAL_POINT] == shown[DECIMAL_COMMA] ? DECIMAL_UNKNOWN
           : shown[DECIMAL_POINT]                       ? DECIMAL_POINT
                                                        : DECIMAL_COMMA;
}

static Status choose_mark(const Table *table, TableColumn *column, DecimalMark others) {
    const IngestRequest *request = &table->reader->request;
    DecimalMark as_thousands = strchr(column->unsure, ',') ? DECIMAL_POINT : DECIMAL_COMMA;
    bool is_count = *column->unsure && name_is_a_count(column->name);
    bool has_commas = table->shape->dialect.delimiter == ',';
    const DecimalMark witnesses[] = {
        (DecimalMark)(request->options->decimal + 1),
        shown_mark(column),
        others,
        table->is_download && has_commas ? DECIMAL_POINT : DECIMAL_UNKNOWN,
        request->schema->decimal_mark,
        has_commas ? DECIMAL_POINT : DECIMAL_UNKNOWN,
        is_count ? as_thousands : DECIMAL_UNKNOWN,
    };
    for (size_t i = 0; !column->mark && i < COUNT_OF(witnesses); i++)
        column->mark = witnesses[i];
    if (column->mark || !*column->unsure || column->holds_lists)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "ambiguous_numbers", "decimal",
        "The numbers in `%s`, such as `%s`, could have decimals or thousands. Name the decimal mark "
        "with `decimal=point` or `decimal=comma`.",
        column->name.data, column->unsure);
}

static Status settle_numbers(Table *table) {
    const IngestRequest *request = &table->reader->request;
    DecimalMark others = table_mark(table);
    EACH_COLUMN(column, table)
        if (column->is_field && column->type == FIELD_NUMBER)
            TRY(choose_mark(table, column, others));
    if (!request->schema->decimal_mark)
        request->schema->decimal_mark =
            request->options->decimal != OPTION_UNSET ? (DecimalMark)(request->options->decimal + 1) : others;
    return STATUS_OK;
}

static Status check_ids(const Table *table) {
    const TableColumn *ids = table->roles[ROLE_ID];
    if (!ids || ids->long_ids < 2 || ids->rounded_ids < ids->long_ids || role_option(table->reader, ROLE_ID))
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "rounded_ids", ids->name.data,
        "Every long id in `%s` has only zeros after its 15th digit, as when a spreadsheet has rounded "
        "it, so different documents may replace each other. Export it again with ids as text, have new "
        "ones given with `id_field=none`, or keep these by naming the column with `id_field=`.",
        ids->name.data);
}

Status columns_settle(Table *table) {
    EACH_COLUMN(column, table) {
        if (!column->spread && column->present && column->vectors == column->present &&
            str_equal(column->name, STR("vector")))
            table->vector = column;
        column->is_field = column != table->vector && !column->spread;
    }
    TRY(roles_settle(table));
    TableColumn *first = table->columns;
    if (first->is_field && first->unnamed && table->named_width > 1 && table->shape->header_line &&
        first->present && first->digits == first->present) {
        first->is_field = false;
        reader_warn(table->reader, "The unnamed first column was taken for row numbers and left out. If it "
                                   "holds ids, say `id_field=column_1`.");
    }
    TRY(check_ids(table));
    find_lists(table);
    EACH_COLUMN(column, table)
        choose_type(table, column);
    return settle_numbers(table);
}
