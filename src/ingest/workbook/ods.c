/* The sheets of an .ods (OpenDocument 1.3, chapter 9), which are all in one part. A cell's value is in its
 * attributes, and its paragraphs hold what it shows. */
#include "cell_formats.h"
#include "workbook.h"

#include "../values/cells.h"

#include "kindred/base/interner.h"
#include "kindred/base/numbers.h"

#include <stdlib.h>

enum { MOST_HIDDEN_STYLES = 1 << 16 };

typedef struct {
    Workbook *book;
    Interner hidden_styles;
    char style[SHEET_NAME_SIZE];
    bool has_sheets, in_sheet, in_cell;
    size_t row_repeats, cell_repeats, paragraphs, depth; /* `depth` is within the cell */
    Buffer shown, value;
} Ods;

/* ISO 8601, as in `PT08H05M00S`. */
static double duration_seconds(const char *duration) {
    double seconds = 0;
    for (const char *at = duration; *(at += strcspn(at, "0123456789"));) {
        char *unit;
        double amount = strtod(at, &unit);
        seconds += amount * (*unit == 'D' ? 86400 : *unit == 'H' ? 3600 : *unit == 'M' ? 60 : 1);
        at = unit;
    }
    return duration[0] == '-' ? -seconds : seconds;
}

static void open_cell(Ods *ods, const char **attributes) {
    char text[CELL_TEXT_SIZE];
    const char *stored;
    Str value = STR("");
    if ((stored = xml_attribute(attributes, "value"))) {
        value = cell_format_apply((CellFormat){0}, false, str_from(stored), text);
    } else if ((stored = xml_attribute(attributes, "date-value"))) {
        str_copy_valid(text, sizeof text, str_from(stored));
        value = str_from(text);
        *strchrnul(text, 'T') = ' ';
    } else if ((stored = xml_attribute(attributes, "time-value"))) {
        value = clock_format(duration_seconds(stored), text);
    } else if ((stored = xml_attribute(attributes, "boolean-value"))) {
        value = xml_is(stored, "true") ? STR("TRUE") : STR("FALSE");
    } else if ((stored = xml_attribute(attributes, "string-value"))) {
        value = str_from(stored);
    }
    /* LibreOffice may give an error the value 0, and says what it is in a second `value-type`. */
    for (const char **at = attributes; *at; at += 2)
        value.length = xml_is(at[1], "error") && strstr(*at, "value-type") ? 0 : value.length;
    ods->shown.length = ods->value.length = ods->paragraphs = 0;
    buffer_append_str(&ods->value, value);
    ods->cell_repeats = xml_count(xml_attribute(attributes, "number-columns-repeated"), 1);
    ods->in_cell = true;
}

/* Whether the format says more than the number does, as with 00501, or TRUE for 1. */
static bool is_better_shown(Str shown, Str value) {
    if (shown.length <= value.length)
        return false;
    return (value.length == 1 && cell_boolean(shown, &(Field){0})) ||
           (shown.data[0] == '0' && cell_is_digits(shown) &&
            memcmp(shown.data + shown.length - value.length, value.data, value.length) == 0);
}

static Status close_cell(Ods *ods) {
    TRY(buffer_status(&ods->shown));
    TRY(buffer_status(&ods->value));
    Str shown = buffer_str(&ods->shown), value = buffer_str(&ods->value);
    ods->in_cell = false;
    return sheet_add_cells(ods->book, !value.length || is_better_shown(shown, value) ? shown : value,
                           ods->cell_repeats);
}

/* Comments and drawings are in the cell too, but outside its paragraphs. */
static void open_in_cell(Xml *xml, Ods *ods, const char *name, const char **attributes) {
    xml->skips = !ods->depth && !xml_is(name, "p") && !xml_is(name, "h");
    if (xml->skips)
        return;
    bool breaks = ods->depth++ ? xml_is(name, "line-break") : ods->paragraphs++ > 0;
    size_t longest = ods->book->zip->request->limits.document_bytes;
    size_t count =
        xml_is(name, "s") ? xml_count(xml_attribute(attributes, "c"), 1) : breaks || xml_is(name, "tab");
    count = ods->shown.length > longest ? 0 : min_size(count, longest + 1);
    char *spaces = buffer_extend(&ods->shown, count);
    if (spaces)
        memset(spaces, breaks ? '\n' : name[0] == 't' ? '\t' : ' ', count);
    xml->text = &ods->shown;
}

static Status on_open(Xml *xml, const char *name, const char **attributes) {
    Ods *ods = xml->context;
    uint32_t id;
    if (ods->in_cell) {
        open_in_cell(xml, ods, name, attributes);
    } else if (ods->in_sheet) {
        xml->skips = xml_is(name, "shapes") || xml_is(name, "table");
        if (xml_is(name, "table-cell") || xml_is(name, "covered-table-cell"))
            open_cell(ods, attributes);
        else if (xml_is(name, "table-row"))
            ods->row_repeats = xml_count(xml_attribute(attributes, "number-rows-repeated"), 1);
    } else if (xml_is(name, "table") && ods->has_sheets) {
        const char *style = xml_attribute(attributes, "style-name");
        bool is_hidden = style && interner_find(&ods->hidden_styles, str_from(style)) != INTERNER_ABSENT;
        ods->in_sheet = sheet_begin(ods->book, xml_attribute(attributes, "name"), is_hidden);
        xml->skips = !ods->in_sheet;
    } else if (xml_is(name, "style")) {
        str_copy_valid(ods->style, sizeof ods->style, str_from(xml_attribute(attributes, "name")));
    } else if (xml_is(name, "table-properties") && xml_is(xml_attribute(attributes, "display"), "false") &&
               ods->hidden_styles.count < MOST_HIDDEN_STYLES) {
        return interner_add(&ods->hidden_styles, str_from(ods->style), &id);
    } else {
        ods->has_sheets |= xml_is(name, "spreadsheet");
    }
    return STATUS_OK;
}

static Status on_close(Xml *xml, const char *name) {
    Ods *ods = xml->context;
    if (ods->depth) {
        xml->text = --ods->depth ? xml->text : NULL;
        return STATUS_OK;
    }
    if (ods->in_cell)
        return close_cell(ods);
    if (ods->in_sheet && xml_is(name, "table-row"))
        return sheet_end_rows(ods->book, ods->row_repeats);
    if (!ods->in_sheet || !xml_is(name, "table"))
        return STATUS_OK;
    ods->in_sheet = false;
    return sheet_end(ods->book);
}

static Status on_manifest(UNUSED Xml *xml, const char *name, UNUSED const char **attributes) {
    return xml_is(name, "encryption-data")
               ? FAIL(STATUS_UNSUPPORTED, "encrypted_file",
                      "The workbook is encrypted. Save a copy without its password.")
               : STATUS_OK;
}

static void ods_free(Ods *ods) {
    interner_free(&ods->hidden_styles);
    buffer_free(&ods->shown);
    buffer_free(&ods->value);
}

Status ods_read(Workbook *book) {
    SCOPED(ods_free) Ods ods = {book};
    TRY(xml_read(book->zip, "META-INF/manifest.xml", &(Xml){.open = on_manifest}));
    TRY(xml_read(book->zip, "content.xml", &(Xml){&ods, on_open, on_close}));
    return ods.has_sheets
               ? STATUS_OK
               : FAIL(STATUS_UNSUPPORTED, "unsupported_media_type",
                      "The file is an OpenDocument with no sheets. Save its table as .ods or CSV.");
}
