/* Unpacks what is an archive or a workbook, down to the files of text that read_file.c reads. */
#include "archive/choose_files.h"
#include "read_file.h"
#include "record/record.h"

enum { TAR_MAGIC_AT = 257 };

static Status read_body(Files *files, const IngestRequest *request, bool is_member);

static Status name_the_place(Status status, const char *kind, const char *name) {
    Error *error = error_last();
    int64_t record = error->record;
    if (is_records_fault(status) || status == STATUS_UNSUPPORTED) {
        error_set(status, error->code, error->field, "%s `%.120s`: %s", kind, name, error->detail);
        error->record = record;
    }
    return status;
}

static Status read_workbook(Files *files, const IngestRequest *request, const Workbook *book) {
    const Sheet *sheet = &book->chosen;
    IngestReport *report = files->report;
    Run warnings = {.warnings = &report->warnings};
    if (book->visible > 1 && !request->options->sheet)
        run_warn(&warnings, "Only sheet `%s` was read. To read another, use `sheet=` with one of %s.",
                 sheet->name, book->names.data);
    if (sheet->uncalculated)
        run_warn(
            &warnings,
            "Formulas that were saved without their values count as empty cells, and sheet `%s` has %zu. To "
            "calculate them, open the workbook in a spreadsheet and save it.",
            sheet->name, sheet->uncalculated);
    Status status = read_sheet(files, request, sheet);
    TRY(book->visible > 1 ? name_the_place(status, "Sheet", sheet->name) : status);
    report->input = book->format;
    return COPY(files->arena, report->sheet, sheet->name, strlen(sheet->name) + 1);
}

/* An empty piece is the last. */
static Status spool_piece(Spool *spool, Str piece) {
    buffer_append_str(&spool->buffer, piece);
    return piece.length || !spool->has_file ? spool_settle(spool) : spool_flush(spool);
}

static Status unpack_member(ZipFile *zip, uint64_t index, Spool *spool) {
    SCOPED(zip_member_close) ZipMember member = {0};
    TRY(zip_member_open(&member, zip, index));
    Str piece;
    do {
        TRY(zip_member_next(&member, &piece));
        TRY(spool_piece(spool, piece));
    } while (piece.length);
    return STATUS_OK;
}

static Status read_member(Files *files, ZipFile *zip, const zip_stat_t *file) {
    IngestRequest request = *zip->request;
    SCOPED(spool_free) Spool unpacked = {.folder = request.spool_folder};
    TRY(unpack_member(zip, file->index, &unpacked));
    request.body = spool_body(&unpacked);
    request.body.file_name = file->name;
    return read_body(files, &request, true);
}

/* Posts belong with posts, and not with a list of users. */
static bool is_same_kind(const IngestReport *a, const IngestReport *b) {
    if (a->text_field && b->text_field)
        return names_alike(str_from(a->text_field), str_from(b->text_field)) ||
               (strcmp(a->layout, b->layout) == 0 && !word_list_has("documents|table", str_from(a->layout)));
    return !a->text_field && !b->text_field && a->field_count == b->field_count &&
           strcmp(a->layout, b->layout) == 0;
}

static Status read_archive(Files *files, ZipFile *zip) {
    SCOPED(buffer_free) Buffer chosen = {0};
    TRY(archive_choose_files(zip, &chosen));
    const zip_stat_t *members = BUFFER_ITEMS(&chosen, zip_stat_t), *first = NULL;
    size_t count = BUFFER_COUNT(&chosen, zip_stat_t);
    IngestReport *report = files->report, kind = {.layout = ""};
    for (const zip_stat_t *file = members; file < members + count; file++) {
        size_t accepted = report->accepted;
        TRY(name_the_place(read_member(files, zip, file), "File", file->name));
        if (report->accepted == accepted)
            continue;
        if (!first) {
            first = file;
            kind = *report;
        } else if (!is_same_kind(&kind, report)) {
            return FAIL_FIELD(
                STATUS_INVALID, "mixed_files", "file",
                "`%s` and `%s` hold different kinds of record. Choose what to read with `file=`, which "
                "takes a name, or a pattern such as `posts-*.csv`.",
                first->name, file->name);
        }
    }
    if (first) {
        report->id_field = kind.id_field;
        report->text_field = kind.text_field;
        report->time_field = kind.time_field;
    }
    report->files = count;
    return STATUS_OK;
}

static Status read_zip(Files *files, const IngestRequest *request, bool is_member) {
    SCOPED(zip_file_close) ZipFile zip = {request, &files->unzipped};
    TRY(zip_file_open(&zip));
    SCOPED(workbook_free) Workbook book = {&zip, sheet_classify};
    TRY(workbook_read(&book));
    if (book.format)
        return read_workbook(files, request, &book);
    if (is_member)
        return FAIL(STATUS_UNSUPPORTED, "unsupported_media_type",
                    "An archive within an archive is not read. Send it alone.");
    return read_archive(files, &zip);
}

/* A zip is read from its end, so one that was compressed again, perhaps for the journey, is unpacked first.
 */
static Status read_compressed_zip(Files *files, TextStream *stream, bool is_member) {
    IngestRequest request = *stream->request;
    SCOPED(spool_free) Spool unpacked = {.folder = request.spool_folder};
    while (stream->bytes.length) {
        TRY(spool_piece(&unpacked, buffer_str(&stream->bytes)));
        TRY(decompress_next(stream));
    }
    TRY(spool_piece(&unpacked, STR("")));
    request.body = spool_body(&unpacked);
    return read_zip(files, &request, is_member);
}

static Status read_body(Files *files, const IngestRequest *request, bool is_member) {
    SCOPED(stream_close) TextStream stream = {request};
    TRY(decompress_start(&stream));
    TRY(decompress_next(&stream));
    Str start = buffer_str(&stream.bytes);
    if (starts_with(start, STR("PK\3\4")) || starts_with(start, STR("PK\5\6")))
        return stream.codec.kind ? read_compressed_zip(files, &stream, is_member)
                                 : read_zip(files, request, is_member);
    if (starts_with(start, STR("\xd0\xcf\x11\xe0")))
        return FAIL(
            STATUS_UNSUPPORTED, "unsupported_media_type",
            "The file is an old .xls workbook, or one that is encrypted with a password. Save it as .xlsx "
            "or CSV, with no password.");
    if (starts_with(start, STR("7z\xbc\xaf")) || starts_with(start, STR("Rar!\x1a")) ||
        (start.length > 2 * TAR_MAGIC_AT && memcmp(start.data + TAR_MAGIC_AT - 1, "\0ustar", 6) == 0))
        return FAIL(STATUS_UNSUPPORTED, "unsupported_media_type",
                    "The file is a tar, 7z or RAR archive. Send a zip, or the file inside it.");
    stream_close(&stream);
    return read_text_file(files, request);
}

Status ingest_read(Arena *arena, const IngestRequest *request, IngestReport *report) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(schema_free) Schema schema = {0};
    IngestRequest whole = *request;
    whole.schema = whole.schema ? whole.schema : &schema;
    *report = (IngestReport){0};
    TRY(request_fill_defaults(&scratch, &whole));
    Files files = {arena, report};
    Status status = read_body(&files, &whole, false);
    str_map_free(&files.doubtful_ids);
    return status;
}
