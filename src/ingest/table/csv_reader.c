/* libcsv reads the rows that have escaped quotes or line breaks in a cell, and the others are cut in place.
 * With libcsv for all rows, uploading a CSV of tweets takes 50% more CPU time, and one of numbers 53% more.
 */
#include "csv_reader.h"

#include "../values/cells.h"

enum { RETRY_LINES = 64, CELL_LIMIT = 1 << 17 };

enum { PARSER_OPTIONS = CSV_STRICT | CSV_EMPTY_IS_NULL };

const char QUOTED_EMPTY[] = "";

static int is_never_space(UNUSED unsigned char c) {
    return 0;
}

void csv_reader_open(CsvReader *csv, TextStream *stream, Dialect dialect) {
    *csv = (CsvReader){.stream = stream, .dialect = dialect, .next_line = 1};
    csv_init(&csv->parser, PARSER_OPTIONS);
    csv_set_delim(&csv->parser, (unsigned char)dialect.delimiter);
    csv_set_blk_size(&csv->parser, STREAM_CHUNK);
    if (!dialect.padded)
        csv_set_space_func(&csv->parser, is_never_space);
}

void csv_reader_close(CsvReader *csv) {
    csv_free(&csv->parser);
    buffer_free(&csv->bytes);
    buffer_free(&csv->cell_list);
}

static Status refuse_size(const CsvReader *csv) {
    return FAIL(STATUS_TOO_LARGE, "document_too_large",
                "The row that starts on line %zu is longer than %zu bytes or %d cells. Is a quote left open?",
                csv->line, csv->stream->request->limits.document_bytes, CELL_LIMIT);
}

/* Finds the end of the line that starts `from` bytes into the rest of the window, reading more if need be. */
static Status find_line(CsvReader *csv, size_t from, size_t *end, size_t *next) {
    TextStream *stream = csv->stream;
    for (size_t at = from;;) {
        Str rest = stream_rest(stream);
        at += strcspn(rest.data + at, "\r\n");
        if (at > stream->request->limits.document_bytes)
            return refuse_size(csv);
        if (at + 1 >= rest.length && !stream->ended) {
            TRY(stream_fill(stream));
        } else if (at < rest.length && !rest.data[at]) {
            at++;
        } else {
            *end = at;
            *next = at + (at < rest.length) + (rest.data[at] == '\r' && rest.data[at + 1] == '\n');
            return STATUS_OK;
        }
    }
}

static inline void add_cell(CsvReader *csv, const char *data, size_t length) {
    Str *cell = BUFFER_COUNT(&csv->cell_list, Str) <= CELL_LIMIT
                    ? buffer_extend(&csv->cell_list, sizeof *cell)
                    : NULL;
    if (cell)
        *cell = (Str){data, length};
}

/* With `quotes`, gives up at a quoted cell that needs more than its two quotes taken off. */
static bool split(CsvReader *csv, Str line, bool quotes) {
    char delimiter = csv->dialect.delimiter;
    csv->cell_list.length = 0;
    csv->text = line;
    for (const char *at = line.data, *end = at + line.length, *found;; at = found + 1) {
        if (quotes && at < end && *at == '"') {
            found = memchr(at + 1, '"', (size_t)(end - at - 1));
            if (!found || (++found < end && *found != delimiter))
                return false;
            add_cell(csv, found - at == 2 ? QUOTED_EMPTY : at + 1, (size_t)(found - at - 2));
        } else {
            found = memchr(at, delimiter, (size_t)(end - at));
            found = found ? found : end;
            Str cell = {at, (size_t)(found - at)};
            cell = csv->dialect.padded ? cell_trim(cell) : cell;
            if (quotes && csv->dialect.padded && starts_with(cell, STR("\"")))
                return false;
            add_cell(csv, cell.data, cell.length);
        }
        if (found == end)
            return true;
    }
}

/* `bytes` may still move, so read_quoted() sets the cells' addresses when the row has ended. */
static void on_cell(void *text, size_t length, void *context) {
    CsvReader *csv = context;
    buffer_append(&csv->bytes, text, length);
    add_cell(csv, text && !length ? QUOTED_EMPTY : NULL, length);
}

static void on_row(UNUSED int terminator, void *context) {
    ((CsvReader *)context)->row_ended = true;
}

/* Strictly, except that a quote inside a cell that did not open with one is text: 5" nails. */
static Status parse_quoted(CsvReader *csv, Str text) {
    struct csv_parser *parser = &csv->parser;
    for (size_t at = 0;
         (at += csv_parse(parser, text.data + at, text.length - at, on_cell, on_row, csv)) < text.length;) {
        if (csv_error(parser) != CSV_EPARSE)
            return FAIL_NO_MEMORY();
        if (parser->quoted && text.data[at] == ' ' && at + 1 < text.length &&
            strchr("\r\n", text.data[at + 1])) {
            at++;
            continue;
        }
        if (parser->quoted) {
            csv->fault = "A quoted cell has a stray quote. Inside quotes, write a quote twice; if the file "
                         "does not quote its cells, say `quotes=none`.";
            break;
        }
        csv_set_opts(parser, PARSER_OPTIONS & ~CSV_STRICT);
        at += csv_parse(parser, text.data + at, 1, on_cell, on_row, csv);
        csv_set_opts(parser, PARSER_OPTIONS);
    }
    return STATUS_OK;
}

/* Feeds lines to libcsv until the row ends, moving `*next` past them. A faulty row is one line. */
static Status read_quoted(CsvReader *csv, size_t first_end, size_t *next) {
    size_t lines = 1, start = 0, stop = *next, end = first_end;
    csv->bytes.length = csv->cell_list.length = 0;
    for (csv->row_ended = false;; lines++) {
        Str rest = stream_rest(csv->stream);
        TRY(parse_quoted(csv, (Str){rest.data + start, stop - start}));
        if (stop == end && !csv->fault)
            TRY(parse_quoted(csv, STR("\n")));
        if (csv->row_ended || csv->fault || stop == end)
            break;
        start = stop;
        TRY(find_line(csv, start, &end, &stop));
    }
    if (csv->row_ended) {
        TRY(buffer_status(&csv->bytes));
        csv->text = buffer_str(&csv->bytes);
        const char *at = csv->text.data;
        Str *cells = BUFFER_ITEMS(&csv->cell_list, Str);
        for (size_t i = 0; i < BUFFER_COUNT(&csv->cell_list, Str); at += cells[i++].length)
            cells[i].data = cells[i].data ? cells[i].data : at;
        csv->next_line += csv->dialect.sheet_width ? 0 : lines - 1;
        *next = stop;
        return STATUS_OK;
    }
    csv_fini(&csv->parser, NULL, NULL, NULL);
    split(csv, (Str){stream_rest(csv->stream).data, first_end}, false);
    if (!csv->fault)
        csv->fault = "A quote is opened and never closed. Close it; if the file does not quote its cells, "
                     "say `quotes=none`.";
    else if (csv->dialect.delimiter == '\t' && lines == 1)
        csv->fault = NULL; /* tab-separated files often quote nothing */
    if (lines > RETRY_LINES)
        return FAIL(STATUS_MALFORMED, "malformed_csv", "Lines %zu to %zu: %s", csv->line,
                    csv->line + lines - 1, csv->fault);
    return STATUS_OK;
}

Status csv_reader_next(CsvReader *csv) {
    size_t end, next;
    csv->line = csv->next_line++;
    csv->count = 0;
    csv->text = STR("");
    csv->fault = NULL;
    TRY(find_line(csv, 0, &end, &next));
    if (next == 0)
        return STATUS_OK;
    Str line = {stream_rest(csv->stream).data, end};
    if (!split(csv, line, !csv->dialect.unquoted))
        TRY(read_quoted(csv, end, &next));
    csv->stream->at += next;
    for (size_t i = BUFFER_COUNT(&csv->cell_list, Str); end && i < csv->dialect.sheet_width; i++)
        add_cell(csv, csv->text.data, 0);
    TRY(buffer_status(&csv->cell_list));
    csv->cells = BUFFER_ITEMS(&csv->cell_list, Str);
    csv->count = BUFFER_COUNT(&csv->cell_list, Str);
    return csv->count > CELL_LIMIT ? refuse_size(csv) : STATUS_OK;
}
