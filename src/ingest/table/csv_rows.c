#include "csv_rows.h"

#include "kindred/base/numbers.h"

enum { PIECE_BYTES = 2 * STREAM_CHUNK, CACHE_LINE = 64 };

static bool is_at_last_row(CsvRows *rows) {
    const TextStream *stream = rows->reader.stream;
    if (!stream->ended)
        return false;
    const char *text = stream->window.data;
    size_t end = min_size(rows->text_end, stream->window.length);
    while (end && text[end - 1] && strchr(",;|\t\r\n ", text[end - 1]))
        end--;
    rows->text_end = end;
    return stream->at >= end;
}

static size_t row_size(const CsvReader *csv) {
    return sizeof(CsvRow) + (csv->count + csv->text.length / sizeof(Str) + 1) * sizeof(Str);
}

static void copy_row(CsvRows *rows, CsvRow *row) {
    const CsvReader *csv = &rows->reader;
    *row = (CsvRow){csv->count, csv->line, csv->fault, is_at_last_row(rows), row_size(csv)};
    const char *text = memcpy(row->cells + csv->count, csv->text.data, csv->text.length);
    for (size_t i = 0; i < row->count; i++) {
        Str cell = csv->cells[i];
        row->cells[i] =
            (Str){cell.data == QUOTED_EMPTY ? cell.data : text + (cell.data - csv->text.data), cell.length};
    }
}

/* The cells point into the piece, so it grows only while it is empty. */
static Status make_piece(void *context, Buffer *piece, bool *is_last) {
    CsvRows *rows = context;
    while (!*is_last) {
        if (!rows->has_row)
            TRY(csv_reader_next(&rows->reader));
        size_t size = row_size(&rows->reader);
        if (!piece->length)
            TRY(buffer_reserve(piece, max_size(size, PIECE_BYTES)));
        rows->has_row = size > piece->capacity - piece->length;
        if (rows->has_row)
            break;
        copy_row(rows, buffer_extend(piece, size));
        *is_last = !rows->reader.count;
    }
    return STATUS_OK;
}

void csv_rows_open(CsvRows *rows, TextStream *stream, Dialect dialect) {
    *rows = (CsvRows){.text_end = SIZE_MAX, .ahead = {make_piece, rows}};
    csv_reader_open(&rows->reader, stream, dialect);
}

Status csv_rows_next(CsvRows *rows, const CsvRow **row) {
    if (!rows->unread.length) {
        /* The rows before a failure come first. It is given again after them. */
        Status status = read_ahead_next(&rows->ahead, &rows->unread, &(bool){false});
        if (!rows->unread.length)
            return status;
    }
    *row = (const void *)rows->unread.data;
    rows->unread = (Str){rows->unread.data + (*row)->size, rows->unread.length - (*row)->size};
    /* The next row is in the other core's cache, and is likely to be as long as this one. */
    for (size_t at = 0, end = min_size((*row)->size, rows->unread.length); at < end; at += CACHE_LINE)
        __builtin_prefetch(rows->unread.data + at);
    return STATUS_OK;
}

void csv_rows_close(CsvRows *rows) {
    read_ahead_close(&rows->ahead);
    csv_reader_close(&rows->reader);
}
