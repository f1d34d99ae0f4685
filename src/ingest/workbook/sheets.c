/* Writes sheets as CSV, and keeps the one that is named, else the first table or summary, else the longest.
 */
#include "workbook.h"

#include "../stream/text_stream.h"
#include "../values/cells.h"

#include "kindred/base/numbers.h"

#include <strings.h>

enum { MOST_COLUMNS = 1 << 14, MOST_ROWS = 1 << 24, NAMES_SHOWN = 160 };

static bool is_named(const char *wanted, const char *name) {
    Str a = cell_trim(str_from(wanted)), b = cell_trim(str_from(name));
    return a.length == b.length && strncasecmp(a.data, b.data, a.length) == 0;
}

bool sheet_begin(Workbook *book, const char *name, bool is_hidden) {
    const IngestRequest *request = book->zip->request;
    spool_free(&book->sheet.csv);
    book->sheet = (Sheet){.csv.folder = request->spool_folder};
    str_copy_valid(book->sheet.name, SHEET_NAME_SIZE, str_from(name ? name : ""));
    book->row = book->column = book->line_width = book->line.length = 0;
    if (!is_hidden && book->names.length < NAMES_SHOWN)
        buffer_printf(&book->names, "%s`%s`", book->visible ? ", " : "", book->sheet.name);
    book->visible += !is_hidden;
    const char *wanted = request->options->sheet;
    return !book->is_settled && (wanted ? is_named(wanted, book->sheet.name) : !is_hidden);
}

static void append_cell(Buffer *line, Str cell) {
    unsigned char needs_quotes = 0;
    for (size_t i = 0; i < cell.length; i++) {
        char c = cell.data[i];
        /* Summed, since GCC turns a chain of `|` into a bit test that it cannot vectorize. */
        needs_quotes |= (unsigned char)((c == ',') + (c == '"') + (c == '\n') + (c == '\r'));
    }
    buffer_append(line, "\"", needs_quotes);
    for (const char *quote; needs_quotes && (quote = memchr(cell.data, '"', cell.length));) {
        size_t length = (size_t)(quote + 1 - cell.data);
        buffer_append(line, cell.data, length);
        buffer_append(line, "\"", 1);
        cell = (Str){quote + 1, cell.length - length};
    }
    buffer_append_str(line, cell);
    buffer_append(line, "\"", needs_quotes);
}

static Status refuse_extent(const Workbook *book) {
    return FAIL(STATUS_TOO_LARGE, "body_too_large", "Sheet `%s` has cells beyond column %d or row %d.",
                book->sheet.name, MOST_COLUMNS, MOST_ROWS);
}

Status sheet_add_cells(Workbook *book, Str cell, size_t repeats) {
    size_t longest = book->zip->request->limits.document_bytes;
    if (!cell.length)
        book->column += repeats;
    for (size_t i = 0; cell.length && i < repeats; i++) {
        if (++book->column > MOST_COLUMNS)
            return refuse_extent(book);
        for (; book->line_width < book->column; book->line_width++)
            buffer_append(&book->line, ",", book->line_width > 0);
        append_cell(&book->line, cell);
        if (book->line.length > longest)
            return FAIL(STATUS_TOO_LARGE, "document_too_large",
                        "Row %zu of sheet `%s` is longer than %zu bytes.", book->row + 1, book->sheet.name,
                        longest);
    }
    return STATUS_OK;
}

/* Empty rows stay, so that a line's number is its row's. */
static Status write_rows(Workbook *book, size_t repeats) {
    const IngestRequest *request = book->zip->request;
    Sheet *sheet = &book->sheet;
    if (book->row + repeats > MOST_ROWS)
        return refuse_extent(book);
    buffer_append(&book->line, "\n", 1);
    TRY(buffer_status(&book->line));
    sheet->width = max_size(sheet->width, book->line_width);
    sheet->filled_rows += repeats;
    TRY(unpacked_count(request, &book->written, book->row - sheet->last_row + repeats * book->line.length));
    /* The table's reader will fill each row out to the sheet's width. */
    TRY(unpacked_count(request, &(uint64_t){0}, sheet->filled_rows * sheet->width));
    for (; sheet->last_row < book->row + repeats; sheet->last_row++) {
        buffer_append_str(&sheet->csv.buffer,
                          sheet->last_row < book->row ? STR("\n") : buffer_str(&book->line));
        TRY(spool_settle(&sheet->csv));
    }
    return STATUS_OK;
}

Status sheet_end_rows(Workbook *book, size_t repeats) {
    if (book->line_width)
        TRY(write_rows(book, repeats));
    book->row += repeats;
    book->column = book->line_width = book->line.length = 0;
    return STATUS_OK;
}

Status sheet_end(Workbook *book) {
    const IngestRequest *request = book->zip->request;
    if (book->sheet.csv.has_file)
        TRY(spool_flush(&book->sheet.csv));
    if (!request->options->sheet && book->sheet.filled_rows)
        TRY(book->classify(request, &book->sheet));
    book->is_settled = request->options->sheet || book->sheet.kind == SHEET_TABLE;
    if (book->is_settled || book->sheet.kind > book->chosen.kind ||
        (book->chosen.kind == SHEET_COVER && book->sheet.filled_rows > book->chosen.filled_rows)) {
        Sheet earlier = book->chosen;
        book->chosen = book->sheet;
        book->sheet = earlier;
    }
    return STATUS_OK;
}
