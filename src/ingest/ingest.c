#include "detect_format.h"
#include "table/table.h"
#include "json/parser.h"

/* Plain text: each line that has something on it is a document. */
static Status read_lines(Ingest *ingest) {
    ingest->report->layout = "lines";
    SCOPED(csv_reader_close) CsvReader csv;
    csv_reader_open(&csv, &ingest->stream, (Dialect){.delimiter = '\n', .unquoted = true});
    for (;;) {
        TRY(csv_reader_next(&csv));
        if (!csv.count)
            return STATUS_OK;
        if (!cell_trim(csv.cells[0]).length)
            continue;
        record_begin(ingest);
        ingest->document.text = csv.cells[0];
        TRY(record_end(ingest, STATUS_OK));
    }
}

Status ingest_read(Arena *arena, const IngestRequest *request, IngestReport *report) {
    SCOPED(ingest_close) Ingest ingest = {0};
    TRY(ingest_open(&ingest, arena, request, report));
    TableShape shape = {0};
    int input;
    TRY(detect_format(&ingest, &shape, &input));
    report->input = INPUT_NAMES[input];
    TRY(input == INPUT_JSON  ? json_read_records(&ingest)
        : input == INPUT_CSV ? table_read(&ingest, &shape)
                             : read_lines(&ingest));
    if (report->accepted) {
        TRY(roles_check(&ingest));
        choices_remember(&ingest);
    }
    doubtful_ids_warn(&ingest);
    TRY(repeated_ids_check(&ingest));
    time_zones_warn(&ingest);
    return fields_report(&ingest);
}
