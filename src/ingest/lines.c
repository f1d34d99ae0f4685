/* Plain text: each line that has something on it is a document. */
#include "reader.h"
#include "rows.h"

Status ingest_lines(Reader *reader) {
    reader->report->layout = "lines";
    SCOPED(rows_close) Rows rows;
    rows_open(&rows, &reader->source, (Dialect){.delimiter = '\n', .unquoted = true});
    for (;;) {
        TRY(rows_next(&rows));
        if (!rows.count)
            return STATUS_OK;
        if (!cell_trim(rows.cells[0]).length)
            continue;
        record_begin(reader);
        reader->document.text = rows.cells[0];
        TRY(record_end(reader, STATUS_OK));
    }
}
