#include "table.h"

#include "../record/counts_and_vector.h"
#include "../record/written_cells.h"
#include "csv_rows.h"

#include "kindred/base/numbers.h"

#include <inttypes.h>
#include <stdio.h>

static bool needs_guard(Str text) {
    return text.length && text.data[0] && strchr("=+-@\t\r'", text.data[0]);
}

static bool is_guarded(Str cell) {
    return starts_with(cell, STR("'")) && needs_guard((Str){cell.data + 1, cell.length - 1});
}

/* Undoes what keeps a cell as text in a spreadsheet: our own leading apostrophe, or ="007". */
static inline Str unguarded(const Table *table, Str cell) {
    if (table->is_download && !table->lacks_guards && is_guarded(cell))
        return (Str){cell.data + 1, cell.length - 1};
    if (cell.length > 3 && cell.data[0] == '=' && cell.data[1] == '"' && cell.data[cell.length - 1] == '"' &&
        cell_is_digits((Str){cell.data + 2, cell.length - 3}))
        return (Str){cell.data + 2, cell.length - 3};
    return cell;
}

static inline Str cell_as_written(const Table *table, const CsvRow *row, const TableColumn *column) {
    size_t index = (size_t)(column - table->columns);
    return index < row->count ? unguarded(table, row->cells[index]) : STR("");
}

static inline Str cell_of(const Table *table, const CsvRow *row, const TableColumn *column) {
    Str cell = cell_as_written(table, row, column);
    return table->is_download ? cell : column->holds_ids ? cell_bare_id(cell_trim(cell)) : cell_trim(cell);
}

static size_t cells_extent(const Str *cells, size_t count) {
    while (count && !cell_trim(cells[count - 1]).length)
        count--;
    return count;
}

static size_t row_extent(const CsvRow *row) {
    return cells_extent(row->cells, row->count);
}

/* Nothing, or only the dashes that rule off a header. */
static bool is_blank(const Table *table, const CsvRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        Str cell = cell_trim(row->cells[i]);
        for (size_t at = 0; at < cell.length; at++)
            if (cell.data[at] != '-' || table->width == 1)
                return false;
    }
    return true;
}

/* The last row, with "Total" and then only numbers, unless totals are a category of the table's own. */
static bool is_total(Table *table, const CsvRow *row) {
    Str label = cell_trim(row->cells[0]);
    if (label.length < 3 || !strchr("TSG", label.data[0]) || table->is_download ||
        table->columns->meaning.role == ROLE_TEXT ||
        !word_list_has("Total|TOTAL|Total:|Totals|Grand Total|Grand total|Sum|Summe|Gesamt", label))
        return false;
    table->first_total = table->first_total ? table->first_total : row->line;
    if (table->first_total != row->line || !row->is_last)
        return false;
    for (size_t i = 1; i < row->count; i++)
        if (cell_trim(row->cells[i]).length && cell_number_style(cell_trim(row->cells[i])) == NOT_A_NUMBER)
            return false;
    if (row_extent(row) > 1)
        ingest_warn(table->ingest, "Line %zu was taken for a row of totals and left out.", row->line);
    return row_extent(row) > 1;
}

/* Files joined end to end repeat their header. */
static bool repeats_header(const Table *table, const CsvRow *row) {
    if (table->named_width < 2 || row->count < table->named_width)
        return false;
    for (size_t i = 0; i < table->named_width; i++) {
        Str cell = cell_trim(row->cells[i]);
        if (cell.length ? !str_equal(cell, table->columns[i].name) : !table->columns[i].unnamed)
            return false;
    }
    return true;
}

static bool is_record(Table *table, const CsvRow *row) {
    return row->line > max_size(table->shape->header_line, table->shape->last_header_line) &&
           !is_blank(table, row) && !repeats_header(table, row) && !is_total(table, row);
}

static bool row_fits(const Table *table, const CsvRow *row) {
    return !row->fault && row->count >= table->named_width &&
           (row->count <= table->width || row_extent(row) <= table->width);
}

static Status refuse_row(const Table *table, const CsvRow *row) {
    if (row->fault)
        return FAIL(STATUS_MALFORMED, "malformed_csv", "%s", row->fault);
    return FAIL(
        STATUS_MALFORMED, "malformed_csv",
        "The row has %zu cells, but the header on line %zu has %zu. Put quotes around cells that hold the "
        "delimiter or a line break, correct `delimiter=` or `header_row=`, or leave such rows out with "
        "`on_error=skip`.",
        row->count, table->shape->header_line, table->named_width);
}

static Status read_header(Table *table) {
    Ingest *ingest = table->ingest;
    const TableShape *shape = table->shape;
    if (shape->header_is_data)
        return FAIL_FIELD(
            STATUS_INVALID, "missing_header", "header_row",
            "Line %zu looks like data, not like the names of columns. Add a header, give its line with "
            "`header_row=`, or say `header_row=0` to have the columns named column_1, column_2 and so on.",
            shape->header_line);
    SCOPED(csv_reader_close) CsvReader csv;
    csv_reader_open(&csv, &ingest->stream, shape->dialect);
    do
        TRY(csv_reader_next(&csv));
    while (csv.count && (csv.line < shape->header_line || !cells_extent(csv.cells, csv.count)));
    if (!csv.count || (shape->header_line && csv.line != shape->header_line))
        return FAIL_FIELD(STATUS_INVALID, "missing_header", "header_row",
                          "There is no header on line %zu. Give its line with `header_row=`.",
                          shape->header_line);
    if (csv.fault)
        return FAIL(STATUS_MALFORMED, "malformed_csv", "Line %zu: %s", csv.line, csv.fault);
    if (shape->title_rows)
        ingest_warn(ingest,
                    "The header was found on line %zu, and what is above it was left out. To choose another "
                    "line, use `header_row=`.",
                    shape->header_line);
    if (shape->last_header_line)
        ingest_warn(
            ingest,
            "The rows below the header, as far as line %zu, describe the columns and were left out.%s",
            shape->last_header_line,
            shape->is_survey ? "" : " To keep them, give the header's line with `header_row=`.");
    return columns_name(table, csv.cells, csv.count);
}

static Status sample_row(Table *table, const CsvRow *row) {
    if (!row_fits(table, row))
        return STATUS_OK;
    EACH_COLUMN(column, table) {
        Str name = input_field(table->ingest, column->field_id)->name;
        TRY(sample_add(table->ingest, &table->sample, name, (Str){0}, cell_of(table, row, column)));
    }
    sample_end_record(table->ingest, &table->sample);
    return STATUS_OK;
}

static Status observe_row(Table *table, const CsvRow *row) {
    Ingest *ingest = table->ingest;
    if (!row_fits(table, row))
        return ingest->request.options->on_error == ON_ERROR_SKIP
                   ? STATUS_OK
                   : record_locate_error(ingest, refuse_row(table, row));
    table->lacks_guards |=
        table->is_download && needs_guard(row->cells[ROLE_TEXT]) && !is_guarded(row->cells[ROLE_TEXT]);
    EACH_COLUMN(column, table)
    column_observe(table, column, cell_of(table, row, column), row->line);
    return STATUS_OK;
}

static Status add_cell(Table *table, const TableColumn *column, Str cell) {
    Field field = {.type = FIELD_TEXT, .text = cell};
    bool is_text = column->type == FIELD_TEXT || column->type == FIELD_JSON;
    bool is_list = column->holds_lists && memchr(cell.data, ',', cell.length);
    bool typed =
        !is_text && !is_list &&
        (column->type == FIELD_NUMBER ? cell_number(cell, column->mark, &field) : cell_boolean(cell, &field));
    bool as_written =
        is_text && (cell.length ? column->keeps_markers : table->is_download && cell.data == QUOTED_EMPTY);
    if (!typed && !as_written && cell_absence(cell) >= (is_text ? MISSING : MISSING_NUMBER))
        return STATUS_OK;
    return record_add(table->ingest, column->field_id, &field);
}

/* A date without a time of day takes it from a column of those, if there is one. */
static Status set_time(Table *table, const CsvRow *row, bool *clock_taken) {
    const TableColumn *column = table->roles[ROLE_TIME];
    Str value = cell_trim(cell_of(table, row, column));
    if (cell_absence(value) != PRESENT)
        return STATUS_OK;
    TimeValue time = {column->name, value, .zone = table->zone ? cell_of(table, row, table->zone) : STR("")};
    Str clock = table->clock ? cell_of(table, row, table->clock) : STR("");
    time.is_written = written_time_parse(value, &time.written);
    *clock_taken = time_lacks_clock(&time) && cell_absence(clock) == PRESENT;
    if (*clock_taken)
        TRY(time_add_clock(table->ingest, &time, clock));
    return record_set_time(table->ingest, &time);
}

static Status gather_spread_columns(Table *table, const CsvRow *row, Spread spread) {
    TRY(buffer_reserve(&table->nodes, (table->width + 1) * sizeof(Node)));
    Node *nodes = BUFFER_ITEMS(&table->nodes, Node);
    nodes[0] = (Node){.span = 1, .kind = spread == SPREAD_COUNTS ? NODE_OBJECT : NODE_ARRAY};
    for (size_t i = 0; i < table->width; i++)
        if (table->columns[i].spread == spread && row->cells[i].length)
            nodes[nodes->span++] = (Node){table->columns[i].name, row->cells[i], 1, NODE_NUMBER};
    if (nodes->span == 1)
        return STATUS_OK;
    return (spread == SPREAD_COUNTS ? record_set_counts : record_set_vector)(table->ingest, nodes);
}

static Status set_text(Table *table, const CsvRow *row) {
    Document *document = &table->ingest->document;
    for (size_t i = 0; i < table->text_count && (i < table->joined_texts || text_is_empty(document->text));
         i++) {
        Str cell = cell_as_written(table, row, table->texts[i]);
        if (table->is_download && table->text_count == 1)
            document->text = cell.length || cell.data == QUOTED_EMPTY ? cell : (Str){0};
        else if (table->texts[i] == table->roles[ROLE_TEXT] || cell_absence(cell) != MISSING)
            TRY(record_add_text(table->ingest, cell));
    }
    return STATUS_OK;
}

/* An id from the row's content, so that uploading it again replaces it. With a link, fields are left out of
 * the hash, since counts such as likes change between exports. Equal rows are told apart by their order. */
static Status make_id(Table *table, const CsvRow *row) {
    Ingest *ingest = table->ingest;
    Str link = table->link ? cell_of(table, row, table->link) : STR("");
    bool linked = cell_absence(link) == PRESENT;
    uint64_t hash = str_hash(ingest->document.text, (uint64_t)ingest->document.timestamp);
    hash = str_hash(link, hash);
    for (size_t i = 0; !linked && i < table->named_width; i++)
        if (table->columns[i].is_field && &table->columns[i] != table->clock)
            hash = str_hash(cell_of(table, row, &table->columns[i]), hash);
    MapValue *repeats;
    TRY(str_map_add(&table->idless_rows, (Str){(const char *)&hash, sizeof hash}, (MapValue){0}, &repeats));
    snprintf(table->made_id, sizeof table->made_id, "%016" PRIx64, hash + repeats->number++);
    ingest->document.id = str_from(table->made_id);
    ingest->id_is_sure = true;
    return STATUS_OK;
}

static Status keep_misfit(Table *table, const CsvRow *row, Role role, Status status) {
    const TableColumn *column = table->roles[role];
    if (!role_misfits(table->ingest, role, status))
        return status;
    return record_add(table->ingest, column->field_id,
                      &(Field){.type = FIELD_TEXT, .text = cell_of(table, row, column)});
}

static Status fill_record(Table *table, const CsvRow *row) {
    Ingest *ingest = table->ingest;
    if (!row_fits(table, row))
        return refuse_row(table, row);
    const TableColumn *ids = table->roles[ROLE_ID];
    Str id = ids ? cell_of(table, row, ids) : STR("");
    if (ids && ids->pointed_ids == ids->present && !table->is_download)
        id = cell_without_point(id);
    /* Documents that all have the id NA would replace each other. */
    if (ids && id.length &&
        (table->is_download || ingest->choices[ROLE_ID].source == CHOICE_GIVEN ||
         cell_absence(id) != MISSING))
        TRY(keep_misfit(table, row, ROLE_ID, record_set_id(ingest, ids->name, id)));
    TRY(set_text(table, row));
    if (table->has_spread) {
        TRY(gather_spread_columns(table, row, SPREAD_COUNTS));
        TRY(gather_spread_columns(table, row, SPREAD_VECTOR));
    }
    bool clock_taken = false;
    if (table->roles[ROLE_TIME])
        TRY(keep_misfit(table, row, ROLE_TIME, set_time(table, row, &clock_taken)));
    if (table->fills_ids && !ingest->document.id.data)
        TRY(make_id(table, row));
    Node vector = {.kind = NODE_STRING, .text = table->vector ? cell_of(table, row, table->vector) : STR("")};
    if (cell_absence(vector.text) == PRESENT)
        TRY(record_set_vector(ingest, &vector));
    EACH_COLUMN(column, table)
    if (column->is_field && !(clock_taken && column == table->clock))
        TRY(add_cell(table, column, cell_of(table, row, column)));
    return STATUS_OK;
}

static Status read_row(Table *table, const CsvRow *row) {
    size_t written = table->ingest->request.cell_sink ? max_size(table->named_width, row_extent(row)) : 0;
    for (size_t i = 0; i < written; i++)
        TRY(written_cell(table->ingest, i, i < table->width ? table->columns[i].title : STR(""),
                         i < row->count ? row->cells[i] : STR("")));
    return record_end(table->ingest, fill_record(table, row));
}

static Status pass_over_rows(Table *table, Status (*visit)(Table *, const CsvRow *)) {
    TRY(ingest_rewind(table->ingest));
    SCOPED(csv_rows_close) CsvRows rows;
    csv_rows_open(&rows, &table->ingest->stream, table->shape->dialect);
    for (const CsvRow *row;;) {
        TRY(csv_rows_next(&rows, &row));
        if (!row->count)
            return STATUS_OK;
        if (!is_record(table, row))
            continue;
        if (visit == sample_row && table->sample.is_cut)
            return STATUS_OK;
        record_begin(table->ingest);
        table->ingest->line = row->line;
        TRY(visit(table, row));
    }
}

static void table_free(Table *table) {
    buffer_free(&table->nodes);
    str_map_free(&table->idless_rows);
    sample_free(&table->sample);
}

Status table_read(Ingest *ingest, const TableShape *shape) {
    SCOPED(table_free) Table table = {.ingest = ingest, .shape = shape, .sample.is_survey = shape->is_survey};
    ingest->report->layout = "table";
    TRY(read_header(&table));
    if (!table.is_download)
        TRY(pass_over_rows(&table, sample_row));
    TRY(roles_choose(ingest, &table.sample));
    TRY(roles_take_options(&table));
    TRY(pass_over_rows(&table, observe_row));
    if (!ingest->record && stream_line(&ingest->stream, ingest->stream.window.length) == 1)
        return FAIL(STATUS_MALFORMED, "malformed_csv",
                    "The table is a single line, with no rows. With curl, send it with "
                    "--data-binary, since -d removes line breaks.");
    TRY(columns_settle(&table));
    return pass_over_rows(&table, read_row);
}
