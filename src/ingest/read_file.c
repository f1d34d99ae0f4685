#include "read_file.h"

#include "detect_format.h"
#include "record/written_cells.h"
#include "table/table.h"
#include "json/parser.h"

#include "kindred/base/numbers.h"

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
        TRY(written_cell(ingest, 0, STR("text"), csv.cells[0]));
        ingest->document.text = csv.cells[0];
        TRY(record_end(ingest, STATUS_OK));
    }
}

enum { COVER_ROWS = 20 };

static Status read_documents(Ingest *ingest) {
    IngestReport *report = ingest->report;
    size_t earlier = report->accepted;
    TableShape shape = {0};
    int input;
    TRY(detect_format(ingest, &shape, &input));
    report->input = INPUT_NAMES[input];
    TRY(input == INPUT_JSON  ? json_read_records(ingest)
        : input == INPUT_CSV ? table_read(ingest, &shape)
                             : read_lines(ingest));
    if (report->accepted > earlier) {
        TRY(roles_check(ingest));
        choices_remember(ingest);
    }
    doubtful_ids_warn(ingest);
    TRY(repeated_ids_check(ingest));
    time_zones_warn(ingest);
    return fields_report(ingest);
}

/* Puts the fields of earlier files before those that only the last one has. */
static Status join_fields(Arena *arena, const IngestReport *earlier, IngestReport *report) {
    SCOPED(interner_free) Interner names = {0};
    SCOPED(buffer_free) Buffer fields = {0};
    for (size_t i = 0; i < earlier->field_count + report->field_count; i++) {
        ReportedField field =
            i < earlier->field_count ? earlier->fields[i] : report->fields[i - earlier->field_count];
        uint32_t id;
        TRY(interner_add(&names, str_from(field.name), &id));
        if (id == BUFFER_COUNT(&fields, ReportedField))
            BUFFER_PUSH(&fields, ReportedField, field);
    }
    report->field_count = names.count;
    return BUFFER_FINISH(&fields, arena, report->fields);
}

static Status read_file(Files *files, const IngestRequest *request, size_t sheet_width) {
    SCOPED(ingest_close)
    Ingest ingest = {
        .sheet_width = sheet_width, .doubtful_ids = files->doubtful_ids, .file_number = files->count++};
    IngestReport *report = files->report, earlier = *report;
    files->doubtful_ids = (StrMap){0};
    *report = (IngestReport){.accepted = earlier.accepted,
                             .skipped = earlier.skipped,
                             .errors = earlier.errors,
                             .error_count = earlier.error_count,
                             .warnings = earlier.warnings};
    TRY(ingest_open(&ingest, files->arena, request, report));
    TRY(read_documents(&ingest));
    files->doubtful_ids = ingest.doubtful_ids;
    ingest.doubtful_ids = (StrMap){0};
    TRY(unpacked_count(request, &files->text_bytes, ingest.stream.unzipped + ingest.stream.repeated));
    return earlier.field_count ? join_fields(files->arena, &earlier, report) : STATUS_OK;
}

Status read_text_file(Files *files, const IngestRequest *request) {
    return read_file(files, request, 0);
}

IngestBody spool_body(const Spool *spool) {
    return (IngestBody){.bytes = spool->has_file ? (Str){0} : buffer_str(&spool->buffer),
                        .descriptor = spool->file,
                        .size = spool_length(spool)};
}

/* The CSV is our own, so the options on how a file is written do not apply. */
static IngestRequest sheet_request(IngestRequest request, const Sheet *sheet, IngestOptions *options) {
    *options = *request.options;
    options->input = INPUT_CSV;
    options->charset = NULL;
    request.options = options;
    request.body = spool_body(&sheet->csv);
    return request;
}

Status read_sheet(Files *files, const IngestRequest *request, const Sheet *sheet) {
    IngestOptions options;
    IngestRequest table = sheet_request(*request, sheet, &options);
    return read_file(files, &table, sheet->width);
}

Status sheet_classify(const IngestRequest *request, Sheet *sheet) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(ingest_close) Ingest ingest = {.sheet_width = sheet->width};
    IngestOptions options;
    IngestRequest table = sheet_request(*request, sheet, &options);
    IngestReport report = {0};
    TableShape shape;
    TRY(ingest_open(&ingest, &scratch, &table, &report));
    TRY(guess_table_shape(&ingest, &shape));
    size_t records = sheet->filled_rows - min_size(sheet->filled_rows, shape.title_rows + 1);
    bool is_table = records && !shape.header_is_data && shape.evident && shape.has_names;
    sheet->kind = records > COVER_ROWS || (is_table && shape.has_texts) ? SHEET_TABLE
                  : is_table                                            ? SHEET_SUMMARY
                                                                        : SHEET_COVER;
    return STATUS_OK;
}
