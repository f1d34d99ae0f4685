/* Each delimiter is tried on the first rows; the one whose header best explains the rest wins. */
#include "guess_delimiter_and_header.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/document/date_parser.h"

#include <stdlib.h>

/* In the order of the option's choices, which is also the order of preference. */
static const char DELIMITERS[] = "\t;,|";

enum { SAMPLE_ROWS = 100, TITLE_ROWS = 40, COMPARED_CELLS = 16, MARKED_COLUMNS = 64, FEWEST_RECORDS = 3 };

typedef struct {
    size_t line, width;
    size_t filled, extent; /* cells with something in them, and the place after the last of those */
    size_t roles, values;  /* names that we know; numbers and dates */
    size_t spaced;         /* cells after the first that start with a space */
    size_t strays;         /* cells that no header would have */
    bool is_label;         /* "Report:" or "# comment" */
    bool has_delimiter;
    bool is_survey_header; /* the last row of one */

    /* A bit for each of the MARKED_COLUMNS: its cell is a number or date; words; prose but no question. */
    uint64_t value_columns, word_columns, prose_columns;
    uint64_t hashes[COMPARED_CELLS]; /* 0 for an empty cell */
} RowSummary;

/* Years, and the 0, 1, 2 of unnamed columns, are the only numbers that headers have. */
static bool could_be_name(Str cell, size_t column) {
    Field number;
    if (!cell_is_digits(cell) || !cell_plain_number(cell, '.', &number))
        return false;
    return (number.number >= 1900 && number.number <= 2100) ||
           (number.number <= (double)column && number.number + 3 >= (double)column);
}

static bool has_known_name(const Ingest *ingest, Str cell) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (names_alike(cell, str_from(role_option(ingest, role))) ||
            (ingest->request.schema->choices[role].source &&
             !name_means_none(ingest->request.schema->choices[role].name) &&
             names_alike(cell, str_from(ingest->request.schema->choices[role].name))))
            return true;
    for (size_t i = 0; i < ingest->text_name_count; i++)
        if (names_alike(cell, ingest->text_names[i].name))
            return true;
    /* A comma shows that the row was cut at the wrong delimiter. */
    return !memchr(cell.data, ',', cell.length) && name_meaning(cell).role != ROLE_NONE;
}

/* Qualtrics and SurveyMonkey, in turn. */
static bool ends_survey_header(Str cell) {
    return starts_with(cell, STR("{\"ImportId\":")) || starts_with(cell, STR("{'ImportId':")) ||
           str_equal(cell, STR("Open-Ended Response"));
}

static RowSummary summarize_row(const Ingest *ingest, const CsvReader *rows, bool could_be_header) {
    RowSummary row = {.line = rows->line, .width = rows->count};
    for (size_t i = 0; i < rows->count; i++) {
        Str cell = cell_trim(rows->cells[i]);
        WrittenTime written;
        row.spaced += i && starts_with(rows->cells[i], STR(" "));
        if (!cell.length)
            continue;
        bool colon = cell.data[cell.length - 1] == ':';
        row.is_label = row.filled ? row.is_label && !colon : colon || starts_with(cell, STR("# "));
        row.filled++;
        row.extent = i + 1;
        if (i < COMPARED_CELLS)
            row.hashes[i] = str_hash(cell, 0);
        if (!could_be_header)
            continue;
        bool number = cell_number_style(cell) != NOT_A_NUMBER,
             date = !number && written_time_parse(cell, &written);
        row.values += number || date;
        row.strays += (number && !could_be_name(cell, i)) || (date && written.has_clock);
        uint64_t column = i < MARKED_COLUMNS && cell_absence(cell) == PRESENT ? UINT64_C(1) << i : 0;
        *(number || date ? &row.value_columns : &row.word_columns) |= column;
        row.prose_columns |= is_prose(cell) && !colon && !memchr(cell.data, '?', cell.length) ? column : 0;
        row.is_survey_header |= ends_survey_header(cell);
        row.roles += has_known_name(ingest, cell);
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
            row.has_delimiter |= memchr(cell.data, *delimiter, cell.length) != NULL;
    }
    return row;
}

/* Reads a copy of the window as if it were the whole file, so a row that it cuts short is left out. */
static Status summarize_rows(const Ingest *ingest, Dialect dialect, RowSummary *summaries, size_t *count) {
    TextStream sample = {.request = &ingest->request, .window = ingest->stream.window, .ended = true};
    SCOPED(csv_reader_close) CsvReader rows;
    csv_reader_open(&rows, &sample, dialect);
    int64_t header_line = ingest->request.options->header_row;
    for (*count = 0; *count < SAMPLE_ROWS;) {
        Status status = csv_reader_next(&rows);
        if (status == STATUS_NO_MEMORY)
            return status;
        if (status != STATUS_OK || !rows.count ||
            (*count && !ingest->stream.ended && !stream_rest(&sample).length))
            break;
        RowSummary row = summarize_row(ingest, &rows, *count <= TITLE_ROWS);
        bool is_hint = rows.line == 1 && starts_with(rows.cells[0], STR("sep="));
        if (row.filled && !is_hint && (int64_t)row.line >= header_line)
            summaries[(*count)++] = row;
    }
    return STATUS_OK;
}

/* A header may leave its first column unnamed. */
static bool is_sparse(const RowSummary *row, size_t usual) {
    return 2 * row->filled <= usual && row->roles < 2 &&
           !(row->extent >= usual && row->filled + 1 == row->extent);
}

/* The first row that is about as full as the table's, unless one below it is plainly the header. */
static size_t find_header(const RowSummary *rows, size_t count) {
    size_t filled[SAMPLE_ROWS], last = min_size(count, TITLE_ROWS), header = 0;
    for (size_t i = 0; i < count; i++)
        filled[i] = rows[i].filled;
    qsort(filled, count, sizeof *filled, compare_sizes);
    size_t usual = filled[count * 3 / 4];
    while (header < last && (rows[header].is_label || is_sparse(&rows[header], usual)))
        header++;
    header = header < last ? header : 0;
    for (size_t i = 1; i < min_size(last, 3); i++)
        if (rows[i].is_survey_header && rows[0].width == rows[i].width && rows[0].filled > 1)
            return 0;
    for (size_t i = header + 1; i + 1 < count && i < last; i++) {
        const RowSummary *best = &rows[header], *row = &rows[i];
        if (row->values || row->is_label || row->filled < best->filled)
            continue;
        bool wider = row->extent > best->extent;
        if ((row->roles > best->roles && (wider || row->roles >= 2)) ||
            (wider && best->roles < 2 && rows[i + 1].values))
            header = i;
    }
    return header;
}

/* The columns that have numbers or dates, and nothing else, in the rows from `first` on. */
static uint64_t columns_of_values(const RowSummary *rows, size_t first, size_t count) {
    uint64_t values = 0, words = 0;
    for (size_t i = first; i < count; i++) {
        values |= rows[i].value_columns;
        words |= rows[i].word_columns;
    }
    return values & ~words;
}

/* Up to two rows below the names may hold questions or units: words in columns of numbers or dates. They are
 * in most such columns, or else in no other kind, with gaps where a column has no unit. */
static size_t last_header_row(const RowSummary *rows, size_t count, size_t header) {
    for (size_t last = min_size(header + 2, count - 1); last > header; last--) {
        if (rows[last].is_survey_header && !rows[last].values)
            return last;
        uint64_t columns = columns_of_values(rows, last + 1, count), described = columns;
        bool only_units = true;
        for (const RowSummary *row = rows + header + 1; row <= rows + last; row++) {
            described &= row->values ? 0 : row->word_columns;
            only_units &= !(row->word_columns & ~columns) && row->extent <= MARKED_COLUMNS &&
                          row->filled < rows[header].filled;
        }
        int found = __builtin_popcountll(described);
        bool in_most = found >= 2 && 2 * found > __builtin_popcountll(columns);
        if (count - last > FEWEST_RECORDS && (in_most || (found && only_units)))
            return last;
    }
    return header;
}

/* Whether the supposed header is a record: half of its cells recur below it, or it has prose in a column of
 * prose. A word above a column of numbers or dates proves that it is a header. */
static bool is_like_those_below(const RowSummary *rows, size_t count, size_t header) {
    const RowSummary *first = &rows[header];
    if (first->word_columns & columns_of_values(rows, header + 1, count))
        return false;
    uint64_t recurring = 0, prose = 0;
    for (const RowSummary *row = first + 1; row < rows + count; row++) {
        if (memcmp(row->hashes, first->hashes, sizeof row->hashes) == 0)
            continue;
        prose |= row->prose_columns & first->prose_columns;
        for (size_t i = 0; i < COMPARED_CELLS; i++)
            recurring |= (uint64_t)(first->hashes[i] && first->hashes[i] == row->hashes[i]) << i;
    }
    bool recurs = 2 * (size_t)__builtin_popcountll(recurring) >= min_size(first->filled, COMPARED_CELLS);
    return first->roles ? recurs && prose : recurs || prose;
}

static void score_shape(const RowSummary *rows, size_t count, size_t header, TableShape *shape) {
    const RowSummary *names = &rows[header];
    size_t below = count - header - 1, fitting = 0, with_values = 0, delimited = 0;
    bool has_prose = false;
    for (size_t i = header + 1; i < count; i++) {
        fitting += rows[i].width >= names->extent && rows[i].extent <= names->width;
        with_values += rows[i].values > 0;
        delimited += rows[i].width > 1;
        has_prose |= rows[i].prose_columns != 0;
    }
    bool several = names->width > 1, mostly_fits = several && below && fitting * 10 >= below * 8;
    shape->header_line = names->line;
    shape->title_rows = header;
    shape->has_names = names->filled > 2 || (names->roles && !names->values && !names->is_label);
    size_t last = last_header_row(rows, count, header);
    shape->is_survey = last > header && rows[last].is_survey_header;
    shape->last_header_line = last > header ? rows[last].line : 0;
    shape->header_is_data =
        (!names->roles && names->strays) || (last == header && is_like_those_below(rows, count, header));

    bool are_bare_names = !names->spaced && !shape->dialect.padded && !names->values && !names->prose_columns;
    shape->is_plausible =
        several && below && !header && (fitting == below || (are_bare_names && 2 * delimited >= below));
    shape->has_texts = has_prose || names->roles;
    bool has_values = 2 * with_values > min_size(below, TITLE_ROWS);
    bool is_wide = names->width >= 3 && fitting >= 4 && !shape->dialect.padded;
    if (several)
        shape->evident =
            names->roles >= 2 || shape->is_survey ||
            (mostly_fits && (names->roles || has_values || is_wide || shape->dialect.delimiter == '\t'));
    else
        shape->evident = !header && (names->roles || has_values);
    shape->score = (double)(fitting + 1) / (double)count * (several ? 1 : 0.5) + (names->roles && several) +
                   shape->evident;
    if ((!several && names->has_delimiter) || (header && !shape->evident))
        shape->score /= 100;
}

static Status try_dialect(const Ingest *ingest, TableShape *shape) {
    RowSummary rows[SAMPLE_ROWS];
    size_t count;
    TRY(summarize_rows(ingest, shape->dialect, rows, &count));
    shape->score = -1;
    if (!count)
        return STATUS_OK;
    size_t header = ingest->request.options->header_row == OPTION_UNSET ? find_header(rows, count) : 0;
    const RowSummary *names = &rows[header];
    if (!shape->dialect.padded && !ingest->sheet_width && names->spaced &&
        2 * names->spaced + 1 >= names->extent && (header + 1 == count || names[1].spaced)) {
        shape->dialect.padded = true;
        return try_dialect(ingest, shape);
    }
    score_shape(rows, count, header, shape);
    return STATUS_OK;
}

Status guess_table_shape(const Ingest *ingest, TableShape *best) {
    const IngestOptions *options = ingest->request.options;
    Str text = stream_rest(&ingest->stream);
    char given = options->delimiter != OPTION_UNSET ? DELIMITERS[options->delimiter] : '\0';
    given = ingest->sheet_width ? ',' : given;
    if (!given && starts_with(text, STR("sep=")) && strchr(DELIMITERS, text.data[4]))
        given = text.data[4];
    *best = (TableShape){.dialect.delimiter = given ? given : ',', .header_line = 1, .score = -1};
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        if (given && given != *delimiter)
            continue;
        TableShape shape = {.dialect = {.delimiter = *delimiter,
                                        .unquoted = options->quotes == QUOTES_NONE && !ingest->sheet_width,
                                        .sheet_width = ingest->sheet_width}};
        TRY(try_dialect(ingest, &shape));
        if (shape.score > best->score)
            *best = shape;
    }
    if (options->header_row != OPTION_UNSET) {
        best->header_line = (size_t)options->header_row;
        best->header_is_data = false;
        best->last_header_line = best->is_survey && best->header_line ? best->last_header_line : 0;
    }
    return STATUS_OK;
}
