#include "workbook.h"

Status workbook_read(Workbook *book) {
    ZipFile *zip = book->zip;
    if (zip_file_find(zip, "_rels/.rels") >= 0) {
        book->format = "xlsx";
        TRY(xlsx_read(book));
    } else if (zip_file_find(zip, "META-INF/manifest.xml") >= 0) {
        book->format = "ods";
        TRY(ods_read(book));
    } else {
        return STATUS_OK;
    }
    TRY(buffer_status(&book->names));
    const char *wanted = zip->request->options->sheet;
    if (wanted && !book->is_settled)
        return FAIL_FIELD(STATUS_INVALID, "unknown_sheet", "sheet",
                          "The workbook has no sheet `%.120s`. It has %s.", wanted,
                          book->visible ? book->names.data : "none");
    if (!book->chosen.filled_rows)
        return FAIL(STATUS_MALFORMED, "empty_body",
                    wanted
                        ? "That sheet is empty."
                        : "The workbook has nothing in any visible sheet. Name a hidden one with `sheet=`.");
    return STATUS_OK;
}

void workbook_free(Workbook *book) {
    spool_free(&book->chosen.csv);
    spool_free(&book->sheet.csv);
    buffer_free(&book->names);
    buffer_free(&book->line);
}
