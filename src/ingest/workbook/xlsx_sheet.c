/* The rows and cells of an .xlsx sheet. Empty ones are left out, so the others say where they are. */
#include "xlsx_sheet.h"

typedef enum { CELL_NUMBER, CELL_SHARED, CELL_BOOLEAN, CELL_TEXT } CellType;

typedef struct {
    Workbook *book;
    XlsxTables *tables;
    const char *part;
    Buffer value;
    CellType type;
    CellFormat format;
    bool has_formula;
} SheetReader;

/* The number, from 1, of the column in a reference such as `AB12`; else 0. */
static size_t column_of(const char *reference) {
    size_t column = 0;
    for (size_t i = 0; i < 4 && reference[i] >= 'A' && reference[i] <= 'Z'; i++)
        column = 26 * column + (size_t)(reference[i] - 'A' + 1);
    return column;
}

static Status open_cell(SheetReader *reader, const char **attributes) {
    const char *type = "n";
    size_t column = 0, style = 0;
    for (; *attributes; attributes += 2) {
        if (xml_is(*attributes, "r"))
            column = column_of(attributes[1]);
        else if (xml_is(*attributes, "s"))
            style = xml_count(attributes[1], 0);
        else if (xml_is(*attributes, "t"))
            type = attributes[1];
    }
    const Buffer *formats = &reader->tables->formats;
    reader->format = style < BUFFER_COUNT(formats, CellFormat) ? BUFFER_ITEMS(formats, CellFormat)[style]
                                                               : (CellFormat){0};
    reader->type = xml_is(type, "n")   ? CELL_NUMBER
                   : xml_is(type, "s") ? CELL_SHARED
                   : xml_is(type, "b") ? CELL_BOOLEAN
                                       : CELL_TEXT;
    reader->value.length = 0;
    reader->has_formula = false;
    if (column && column <= reader->book->column)
        return refuse_workbook(reader->part, "its cells are out of order");
    return column ? sheet_add_cells(reader->book, STR(""), column - 1 - reader->book->column) : STATUS_OK;
}

static Status close_cell(SheetReader *reader) {
    XlsxTables *tables = reader->tables;
    char text[CELL_TEXT_SIZE];
    Str cell = reader->type == CELL_TEXT ? rich_text_unescape(&reader->value) : buffer_str(&reader->value);
    TRY(buffer_status(&reader->value));
    if (!cell.length) {
        reader->book->sheet.uncalculated += reader->has_formula && reader->type == CELL_NUMBER;
    } else if (reader->type == CELL_NUMBER) {
        cell = cell_format_apply(reader->format, tables->from_1904, cell, text);
    } else if (reader->type == CELL_BOOLEAN) {
        cell = cell.data[0] == '1' || cell.data[0] == 't' ? STR("TRUE") : STR("FALSE");
    } else if (reader->type == CELL_SHARED) {
        buffer_append(&reader->value, "", 1);
        TRY(buffer_status(&reader->value));
        TRY(shared_string(&tables->strings, xml_count(reader->value.data, SIZE_MAX), &cell));
        if (!cell.data)
            return refuse_workbook(reader->part, "a cell's text is missing");
    }
    return sheet_add_cells(reader->book, cell, 1);
}

static Status on_open(Xml *xml, const char *name, const char **attributes) {
    SheetReader *reader = xml->context;
    if (xml_is(name, "c"))
        return open_cell(reader, attributes);
    if (xml_is(name, "row")) {
        size_t row = xml_count(xml_attribute(attributes, "r"), 0), behind = reader->book->row;
        return row > behind + 1 ? sheet_end_rows(reader->book, row - 1 - behind) : STATUS_OK;
    }
    reader->has_formula |= xml_is(name, "f");
    if (xml_is(name, "v"))
        xml->text = &reader->value;
    else
        rich_text_open(xml, name, &reader->value);
    /* Controls and extensions have elements called `row` too. */
    xml->skips |= xml_is(name, "AlternateContent") || xml_is(name, "extLst");
    return STATUS_OK;
}

static Status on_close(Xml *xml, const char *name) {
    SheetReader *reader = xml->context;
    xml->text = NULL;
    return xml_is(name, "c")     ? close_cell(reader)
           : xml_is(name, "row") ? sheet_end_rows(reader->book, 1)
                                 : STATUS_OK;
}

Status xlsx_read_sheet(Workbook *book, XlsxTables *tables, const char *part) {
    SheetReader reader = {book, tables, part};
    Status status = xml_read(book->zip, part, &(Xml){&reader, on_open, on_close});
    buffer_free(&reader.value);
    return status;
}
