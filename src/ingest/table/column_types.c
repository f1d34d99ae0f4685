/* What each column holds, counted in the first pass, and from that its type and decimal mark. */
#include "table.h"

enum { EXACT_DIGITS = 15 };

/* A spreadsheet keeps fifteen digits of a number and writes zeros for the rest. */
static void observe_id(const Table *table, TableColumn *column, Str cell) {
    column->pointed_ids += cell_without_point(cell).length < cell.length;
    if (cell.length <= EXACT_DIGITS + !table->ingest->sheet_width || !cell_is_digits(cell))
        return;
    size_t digits = cell.length;
    while (digits > EXACT_DIGITS && cell.data[digits - 1] == '0')
        digits--;
    column->long_ids++;
    column->rounded_ids += digits == EXACT_DIGITS;
    column->id_zeros += cell.length - digits;
}

static void observe_time(const Table *table, TableColumn *column, Str cell) {
    if (reads_as_time(table->ingest, cell)) {
        column->times++;
        if (cell.length < 4 || !cell_is_digits((Str){cell.data, 4}))
            dates_observe(&column->dates, cell);
    } else {
        column->clocks += is_time_of_day(cell);
        column->spreadsheet_days += is_spreadsheet_day(cell);
    }
}

void column_observe(const Table *table, TableColumn *column, Str cell, size_t line) {
    NumberStyle style =
        table->is_download && memchr(cell.data, ',', cell.length) ? NOT_A_NUMBER : cell_number_style(cell);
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
        observe_id(table, column, cell);
    else if (column->meaning.role == ROLE_TIME)
        observe_time(table, column, cell);
}

/* "12,34" may be a list and not a decimal. It is one in a column of ids, when both numbers are long and of
 * like length, or when the file is comma-separated and another column has decimal points. */
static void find_lists(Table *table) {
    bool has_points = false, declared = table->ingest->request.options->decimal + 1 == DECIMAL_COMMA;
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
    FieldType settled = input_field(table->ingest, column->field_id)->settled;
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
        ingest_warn(table->ingest,
                    "`%s` was kept as text, since its commas seem to part lists. If they are decimal marks, "
                    "say `decimal=comma`.",
                    column->name.data);
    else if (!strays && both_marks)
        ingest_warn(table->ingest,
                    "`%s` was kept as text, since it has both decimal points and decimal commas.",
                    column->name.data);
    else if (seems_meant_as_numbers(column))
        ingest_warn(table->ingest, "`%s` was kept as text, since `%s` on line %zu is not a number.",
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
    const IngestRequest *request = &table->ingest->request;
    DecimalMark as_thousands = strchr(column->unsure, ',') ? DECIMAL_POINT : DECIMAL_COMMA;
    bool is_count = *column->unsure && name_is_a_count(column->name);
    bool has_commas = table->shape->dialect.delimiter == ',';
    bool is_from_number_cells =
        table->ingest->sheet_width && !column->styles[COMMA_NUMBER] && !strchr(column->unsure, ',');
    const DecimalMark by_priority[] = {
        is_from_number_cells ? DECIMAL_POINT : DECIMAL_UNKNOWN,
        (DecimalMark)(request->options->decimal + 1),
        shown_mark(column),
        others,
        table->is_download && has_commas ? DECIMAL_POINT : DECIMAL_UNKNOWN,
        request->schema->decimal_mark,
        has_commas ? DECIMAL_POINT : DECIMAL_UNKNOWN,
        is_count ? as_thousands : DECIMAL_UNKNOWN,
    };
    for (size_t i = 0; !column->mark && i < COUNT_OF(by_priority); i++)
        column->mark = by_priority[i];
    if (column->mark || !*column->unsure || column->holds_lists)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "ambiguous_numbers", "decimal",
        "The numbers in `%s`, such as `%s`, could have decimals or thousands. Name the decimal mark "
        "with `decimal=point` or `decimal=comma`.",
        column->name.data, column->unsure);
}

static Status settle_numbers(Table *table) {
    const IngestRequest *request = &table->ingest->request;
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
    /* Less is needed to suspect a workbook, which has surely been through a spreadsheet. */
    bool is_enough = ids && (table->ingest->sheet_width ? ids->id_zeros : ids->long_ids) >= 2;
    if (!is_enough || ids->rounded_ids < ids->long_ids || role_option(table->ingest, ROLE_ID))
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
        ingest_warn(table->ingest, "The unnamed first column was taken for row numbers and left out. If it "
                                   "holds ids, say `id_field=column_1`.");
    }
    TRY(check_ids(table));
    find_lists(table);
    EACH_COLUMN(column, table)
    choose_type(table, column);
    return settle_numbers(table);
}
