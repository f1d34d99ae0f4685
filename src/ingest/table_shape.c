/* Each delimiter is tried on the first rows; the one whose header best explains the rest wins. */
#include "table_shape.h"

#include "kindred/base/numbers.h"
#include "kindred/document/written_time.h"

#include <stdlib.h>

/* In the order of the option's choices, which is also the order of preference. */
static const char DELIMITERS[] = "\t;,|";

enum { SAMPLE_ROWS = 100, TITLE_ROWS = 40 };

typedef struct {
    size_t line, width;
    size_t filled, extent; /* cells with something in them, and the place after the last of those */
    size_t roles, values;  /* names that we know; numbers and dates */
    size_t spaced;         /* cells after the first that start with a space */
    size_t strays;         /* cells that no header would have */
    bool is_label;         /* "Report:" or "# comment" */
    bool has_delimiter;
} Sketch;

/* Years, and the 0, 1, 2 of unnamed columns, are the only numbers that headers have. */
static bool could_be_name(Str cell, size_t column) {
    Field number;
    if (!cell_is_digits(cell) || !cell_plain_number(cell, &number))
        return false;
    return (number.number >= 1900 && number.number <= 2100) ||
           (number.number <= (double)column && number.number + 3 >= (double)column);
}

static bool has_known_name(const Reader *reader, Str cell) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (role_option(reader, role) && names_alike(cell, str_from(role_option(reader, role))))
            return true;
    /* A comma shows that the row was cut at the wrong delimiter. */
    return !memchr(cell.data, ',', cell.length) && name_meaning(cell).role != ROLE_NONE;
}

static Sketch sketch_row(const Reader *reader, const Rows *rows, bool could_be_header) {
    Sketch row = {.line = rows->line, .width = rows->count};
    for (size_t i = 0; i < rows->count; i++) {
        Str cell = cell_trim(rows->cells[i]);
        WrittenTime written;
        row.spaced += i && cell_starts(rows->cells[i], STR(" "));
        if (!cell.length)
            continue;
        bool colon = cell.data[cell.length - 1] == ':';
        row.is_label = row.filled ? row.is_label && !colon : colon || cell_starts(cell, STR("# "));
        row.filled++;
        row.extent = i + 1;
        if (!could_be_header)
            continue;
        bool number = cell_style(cell) != NOT_A_NUMBER, date = !number && written_time_parse(cell, &written);
        row.values += number || date;
        row.strays += (number && !could_be_name(cell, i)) || (date && written.has_clock);
        row.roles += has_known_name(reader, cell);
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
            row.has_delimiter |= memchr(cell.data, *delimiter, cell.length) != NULL;
    }
    return row;
}

/* Reads a copy of the window as if it were the whole file, so a row that it cuts short is left out. */
static Status sketch_rows(const Reader *reader, Dialect dialect, Sketch *sketches, size_t *count) {
    Source sample = {.request = &reader->request, .window = reader->source.window, .ended = true};
    SCOPED(rows_close) Rows rows;
    rows_open(&rows, &sample, dialect);
    int64_t header_line = reader->request.options->header_row;
    for (*count = 0; *count < SAMPLE_ROWS;) {
        Status status = rows_next(&rows);
        if (status == STATUS_NO_MEMORY)
            return status;
        if (status != STATUS_OK || !rows.count ||
            (*count && !reader->source.ended && !source_rest(&sample).length))
            break;
        Sketch row = sketch_row(reader, &rows, *count <= TITLE_ROWS);
        bool is_hint = rows.line == 1 && cell_starts(rows.cells[0], STR("sep="));
        if (row.filled && !is_hint && (int64_t)row.line >= header_line)
            sketches[(*count)++] = row;
    }
    return STATUS_OK;
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* A header may leave its first column unnamed. */
static bool is_sparse(const Sketch *row, size_t usual) {
    return 2 * row->filled <= usual && row->roles < 2 &&
           !(row->extent >= usual && row->filled + 1 == row->extent);
}

/* The first row that is about as full as the table's, unless one below it is plainly the header. */
static size_t find_header(const Sketch *rows, size_t count) {
    size_t filled[SAMPLE_ROWS], last = min_size(count, TITLE_ROWS), header = 0;
    for (size_t i = 0; i < count; i++)
        filled[i] = rows[i].filled;
    qsort(filled, count, sizeof *filled, compare_sizes);
    size_t usual = filled[count * 3 / 4];
    while (header < last && (rows[header].is_label || is_sparse(&rows[header], usual)))
        header++;
    header = header < last ? header : 0;
    for (size_t i = header + 1; i + 1 < count && i < last; i++) {
        const Sketch *best = &rows[header], *row = &rows[i];
        if (row->values || row->is_label || row->filled < best->filled)
            continue;
        bool wider = row->extent > best->extent;
        if ((row->roles > best->roles && (wider || row->roles >= 2)) ||
            (wider && best->roles < 2 && rows[i + 1].values))
            header = i;
    }
    return header;
}

static void judge(const Sketch *rows, size_t count, size_t header, TableShape *shape) {
    const Sketch *names = &rows[header];
    size_t below = count - header - 1, fitting = 0, with_values = 0;
    for (size_t i = header + 1; i < count; i++) {
        fitting += rows[i].width >= names->extent && rows[i].extent <= names->width;
        with_values += rows[i].values > 0;
    }
    bool several = names->width > 1, mostly_fits = several && below && fitting * 10 >= below * 8;
    shape->header_line = names->line;
    shape->title_rows = header;
    shape->header_is_data = !names->roles && names->strays;

    shape->regular = several && below && fitting == below && !header;
    bool has_values = 2 * with_values > min_size(below, TITLE_ROWS);
    bool is_wide = names->width >= 3 && fitting >= 4 && !shape->dialect.padded;
    if (several)
        shape->evident =
            names->roles >= 2 ||
            (mostly_fits && (names->roles || has_values || is_wide || shape->dialect.delimiter == '\t'));
    else
        shape->evident = !header && (names->roles || has_values);
    shape->score = (double)(fitting + 1) / (double)count * (several ? 1 : 0.5) + (names->roles && several) +
                   shape->evident;
    if ((!several && names->has_delimiter) || (header && !shape->evident))
        shape->score /= 100;
}

static Status try_dialect(const Reader *reader, TableShape *shape) {
    Sketch rows[SAMPLE_ROWS];
    size_t count;
    TRY(sketch_rows(reader, shape->dialect, rows, &count));
    shape->score = -1;
    if (!count)
        return STATUS_OK;
    size_t header = reader->request.options->header_row == OPTION_UNSET ? find_header(rows, count) : 0;
    const Sketch *names = &rows[header];
    if (!shape->dialect.padded && names->spaced && 2 * names->spaced + 1 >= names->extent &&
        (header + 1 == count || names[1].spaced)) {
        shape->dialect.padded = true;
        return try_dialect(reader, shape);
    }
    judge(rows, count, header, shape);
    return STATUS_OK;
}

Status table_shape(const Reader *reader, TableShape *best) {
    const IngestOptions *options = reader->request.options;
    Str text = source_rest(&reader->source);
    char given = options->delimiter != OPTION_UNSET ? DELIMITERS[options->delimiter] : '\0';
    if (!given && cell_starts(text, STR("sep=")) && strchr(DELIMITERS, text.data[4]))
        given = text.data[4];
    *best = (TableShape){.dialect.delimiter = given ? given : ',', .header_line = 1, .score = -1};
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        if (given && given != *delimiter)
            continue;
        TableShape shape = {.dialect = {.delimiter = *delimiter, .unquoted = options->quotes == QUOTES_NONE}};
        TRY(try_dialect(reader, &shape));
        if (shape.score > best->score)
            *best = shape;
    }
    if (options->header_row != OPTION_UNSET) {
        best->header_line = (size_t)options->header_row;
        best->header_is_data = false;
    }
    return STATUS_OK;
}
