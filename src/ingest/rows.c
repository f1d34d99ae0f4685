/* A row whose cells stand in the line as they are is cut in place. libcsv reads the others. */
#include "rows.h"

#include "cells.h"

enum { RETRY_LINES = 64, CELL_LIMIT = 1 << 17 };

enum { PARSER_OPTIONS = CSV_STRICT | CSV_EMPTY_IS_NULL };

const char QUOTED_EMPTY[] = "";

static int is_never_space(__attribute__((unused)) unsigned char c) {
    return 0;
}

void rows_open(Rows *rows, Source *source, Dialect dialect) {
    *rows = (Rows){.source = source, .dialect = dialect, .next_line = 1};
    csv_init(&rows->parser, PARSER_OPTIONS);
    csv_set_delim(&rows->parser, (unsigned char)dialect.delimiter);
    csv_set_blk_size(&rows->parser, SOURCE_CHUNK);
    if (!dialect.padded)
        csv_set_space_func(&rows->parser, is_never_space);
}

void rows_close(Rows *rows) {
    csv_free(&rows->parser);
    buffer_free(&rows->bytes);
    buffer_free(&rows->cell_list);
}

static Status refuse_size(const Rows *rows) {
    return FAIL(STATUS_TOO_LARGE, "document_too_large",
                "The row that starts on line %zu is longer than %zu bytes or %d cells. Is a quote left open?",
                rows->line, rows->source->request->limits.document_bytes, CELL_LIMIT);
}

/* Finds the end of the line that starts `from` bytes into the rest of the window, reading more if need be. */
static Status find_line(Rows *rows, size_t from, size_t *end, size_t *next) {
    Source *source = rows->source;
    for (size_t at = from;;) {
        Str rest = source_rest(source);
        at += strcspn(rest.data + at, "\r\n");
        if (at > source->request->limits.document_bytes)
            return refuse_size(rows);
        if (at + 1 >= rest.length && !source->ended) {
            TRY(source_fill(source));
        } else if (at < rest.length && !rest.data[at]) {
            at++;
        } else {
            *end = at;
            *next = at + (at < rest.length) + (rest.data[at] == '\r' && rest.data[at + 1] == '\n');
            return STATUS_OK;
        }
    }
}

static inline void add_cell(Rows *rows, const char *data, size_t length) {
    Str *cell = BUFFER_COUNT(&rows->cell_list, Str) <= CELL_LIMIT
                    ? buffer_extend(&rows->cell_list, sizeof *cell)
                    : NULL;
    if (cell)
        *cell = (Str){data, length};
}

/* With `quotes`, gives up at a quoted cell that needs more than its two quotes taken off. */
static bool split(Rows *rows, Str line, bool quotes) {
    char delimiter = rows->dialect.delimiter;
    rows->cell_list.length = 0;
    for (const char *at = line.data, *end = at + line.length, *found;; at = found + 1) {
        if (quotes && at < end && *at == '"') {
            found = memchr(at + 1, '"', (size_t)(end - at - 1));
            if (!found || (++found < end && *found != delimiter))
                return false;
            add_cell(rows, found - at == 2 ? QUOTED_EMPTY : at + 1, (size_t)(found - at - 2));
        } else {
            found = memchr(at, delimiter, (size_t)(end - at));
            found = found ? found : end;
            Str cell = {at, (size_t)(found - at)};
            cell = rows->dialect.padded ? cell_trim(cell) : cell;
            if (quotes && rows->dialect.padded && cell_starts(cell, STR("\"")))
                return false;
            add_cell(rows, cell.data, cell.length);
        }
        if (found == end)
            return true;
    }
}

/* Where the cell is can only be said once `bytes` has stopped growing. */
static void on_cell(void *text, size_t length, void *context) {
    Rows *rows = context;
    buffer_append(&rows->bytes, text, length);
    add_cell(rows, text && !length ? QUOTED_EMPTY : NULL, length);
}

static void on_row(__attribute__((unused)) int terminator, void *context) {
    ((Rows *)context)->row_ended = true;
}

/* Strictly, except that a quote inside a cell that did not open with one is text: 5" nails. */
static Status parse_quoted(Rows *rows, Str text) {
    struct csv_parser *parser = &rows->parser;
    for (size_t at = 0;
         (at += csv_parse(parser, text.data + at, text.length - at, on_cell, on_row, rows)) < text.length;) {
        if (csv_error(parser) != CSV_EPARSE)
            return FAIL_NO_MEMORY();
        if (parser->quoted && text.data[at] == ' ' && at + 1 < text.length &&
            strchr("\r\n", text.data[at + 1])) {
            at++;
            continue;
        }
        if (parser->quoted) {
            rows->fault = "A quoted cell has a stray quote. Inside quotes, write a quote twice; if the file "
                          "does not quote its cells, say `quotes=none`.";
            break;
        }
        csv_set_opts(parser, PARSER_OPTIONS & ~CSV_STRICT);
        at += csv_parse(parser, text.data + at, 1, on_cell, on_row, rows);
        csv_set_opts(parser, PARSER_OPTIONS);
    }
    return STATUS_OK;
}

/* Feeds lines to libcsv until the row ends, moving `*next` past them. A faulty row is one line. */
static Status read_quoted(Rows *rows, size_t first_end, size_t *next) {
    size_t lines = 1, start = 0, stop = *next, end = first_end;
    rows->bytes.length = rows->cell_list.length = 0;
    for (rows->row_ended = false;; lines++) {
        Str rest = source_rest(rows->source);
        TRY(parse_quoted(rows, (Str){rest.data + start, stop - start}));
        if (stop == end && !rows->fault)
            TRY(parse_quoted(rows, STR("\n")));
        if (rows->row_ended || rows->fault || stop == end)
            break;
        start = stop;
        TRY(find_line(rows, start, &end, &stop));
    }
    if (rows->row_ended) {
        TRY(buffer_status(&rows->bytes));
        const char *at = buffer_str(&rows->bytes).data;
        Str *cells = BUFFER_ITEMS(&rows->cell_list, Str);
        for (size_t i = 0; i < BUFFER_COUNT(&rows->cell_list, Str); at += cells[i++].length)
            cells[i].data = cells[i].data ? cells[i].data : at;
        rows->next_line += lines - 1;
        *next = stop;
        return STATUS_OK;
    }
    csv_fini(&rows->parser, NULL, NULL, NULL);
    split(rows, (Str){source_rest(rows->source).data, first_end}, false);
    if (!rows->fault)
        rows->fault = "A quote is opened and never closed. Close it; if the file does not quote its cells, "
                      "say `quotes=none`.";
    else if (rows->dialect.delimiter == '\t' && lines == 1)
        rows->fault = NULL; /* tab-separated files often quote nothing */
    if (lines > RETRY_LINES)
        return FAIL(STATUS_MALFORMED, "malformed_csv", "Lines %zu to %zu: %s", rows->line,
                    rows->line + lines - 1, rows->fault);
    return STATUS_OK;
}

Status rows_next(Rows *rows) {
    size_t end, next;
    rows->line = rows->next_line++;
    rows->count = 0;
    rows->fault = NULL;
    TRY(find_line(rows, 0, &end, &next));
    if (next == 0)
        return STATUS_OK;
    Str line = {source_rest(rows->source).data, end};
    if (!split(rows, line, !rows->dialect.unquoted))
        TRY(read_quoted(rows, end, &next));
    rows->source->at += next;
    TRY(buffer_status(&rows->cell_list));
    rows->cells = BUFFER_ITEMS(&rows->cell_list, Str);
    rows->count = BUFFER_COUNT(&rows->cell_list, Str);
    return rows->count > CELL_LIMIT ? refuse_size(rows) : STATUS_OK;
}
