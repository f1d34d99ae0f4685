/* The parts of an .xlsx (ECMA-376), which its relationships lead to: the list of sheets, their texts and
 * their styles. */
#include "xlsx_sheet.h"

#include "kindred/base/interner.h"

#include <stdio.h>

/* Excel itself stops at 65,490 styles. */
enum { PART_SIZE = 256, MOST_PARTS = 1 << 14, MOST_STYLES = 1 << 17 };

typedef struct {
    Workbook *book;
    XlsxTables tables;
    Arena arena;
    const char *main, *strings, *styles; /* the names of those parts */
    Str folder;                          /* that relationships start from, with its slash */
    StrMap parts;                        /* by their relationships' ids */
    StrMap codes;                        /* the workbook's own formats, by their ids */
} Xlsx;

static Status on_relationship(Xml *xml, UNUSED const char *name, const char **attributes) {
    Xlsx *xlsx = xml->context;
    const char *id = xml_attribute(attributes, "Id"), *type = xml_attribute(attributes, "Type"),
               *target = xml_attribute(attributes, "Target");
    if (!id || !type || !target || strlen(id) > PART_SIZE)
        return STATUS_OK;
    if (xlsx->arena.size > MOST_PARTS * PART_SIZE)
        return refuse_workbook(target, "there are too many parts");
    char *part;
    TRY(ALLOC(&xlsx->arena, part, PART_SIZE));
    bool is_absolute = target[0] == '/';
    snprintf(part, PART_SIZE, "%.*s%s", is_absolute ? 0 : (int)xlsx->folder.length, xlsx->folder.data,
             target + is_absolute);
    const char *kind = strrchr(type, '/');
    xlsx->main = !xlsx->main && xml_is(kind, "/officeDocument") ? part : xlsx->main;
    xlsx->strings = xml_is(kind, "/sharedStrings") ? part : xlsx->strings;
    xlsx->styles = xml_is(kind, "/styles") ? part : xlsx->styles;
    MapValue *known;
    return xml_is(kind, "/worksheet")
               ? str_map_add(&xlsx->parts, str_from(id), (MapValue){.pointer = part}, &known)
               : STATUS_OK;
}

static Status on_style(Xml *xml, const char *name, const char **attributes) {
    Xlsx *xlsx = xml->context;
    Buffer *formats = &xlsx->tables.formats;
    size_t id = xml_count(xml_attribute(attributes, "numFmtId"), 0);
    Str key = {(const char *)&id, sizeof id};
    const char *code = xml_attribute(attributes, "formatCode");
    MapValue *own = str_map_find(&xlsx->codes, key);
    xml->skips = xml_is(name, "cellStyleXfs") || xml_is(name, "dxfs");
    if (xlsx->codes.keys.count + BUFFER_COUNT(formats, CellFormat) > MOST_STYLES)
        return refuse_workbook(xlsx->styles, "there are too many styles");
    if (xml_is(name, "numFmt") && code) {
        CellFormat format = cell_format_parse(code);
        TRY(str_map_add(&xlsx->codes, key, (MapValue){0}, &own));
        memcpy(own, &format, sizeof format);
    } else if (xml_is(name, "xf")) {
        CellFormat format = cell_format_built_in(id);
        buffer_append(formats, own ? (const void *)own : &format, sizeof format);
    }
    return buffer_status(formats);
}

static Status on_sheet(Xml *xml, const char *name, const char **attributes) {
    Xlsx *xlsx = xml->context;
    const char *from_1904 = xml_attribute(attributes, "date1904"),
               *state = xml_attribute(attributes, "state");
    xlsx->tables.from_1904 |= xml_is(from_1904, "1") || xml_is(from_1904, "true");
    const char *id = xml_is(name, "sheet") ? xml_attribute(attributes, "id") : NULL;
    const MapValue *part = id ? str_map_find(&xlsx->parts, str_from(id)) : NULL;
    if (!part ||
        !sheet_begin(xlsx->book, xml_attribute(attributes, "name"), state && !xml_is(state, "visible")))
        return STATUS_OK;
    TRY(xlsx_read_sheet(xlsx->book, &xlsx->tables, part->pointer));
    return sheet_end(xlsx->book);
}

static void xlsx_free(Xlsx *xlsx) {
    shared_strings_free(&xlsx->tables.strings);
    buffer_free(&xlsx->tables.formats);
    str_map_free(&xlsx->parts);
    str_map_free(&xlsx->codes);
    arena_free(&xlsx->arena);
}

static Status refuse_document(void) {
    return FAIL(STATUS_UNSUPPORTED, "unsupported_media_type",
                "The file is a binary workbook (.xlsb), or an Office document with no sheets. Save its table "
                "as .xlsx or CSV.");
}

Status xlsx_read(Workbook *book) {
    SCOPED(xlsx_free) Xlsx xlsx = {book, .folder = STR("")};
    ZipFile *zip = book->zip;
    TRY(xml_read(zip, "_rels/.rels", &(Xml){&xlsx, on_relationship}));
    if (!xlsx.main || !xml_is(strrchr(xlsx.main, '.'), ".xml"))
        return refuse_document();
    const char *slash = strrchr(xlsx.main, '/'), *name = slash ? slash + 1 : xlsx.main;
    xlsx.folder = (Str){xlsx.main, (size_t)(name - xlsx.main)};
    char relationships[2 * PART_SIZE];
    snprintf(relationships, sizeof relationships, "%.*s_rels/%s.rels", STR_ARG(xlsx.folder), name);
    TRY(xml_read(zip, relationships, &(Xml){&xlsx, on_relationship}));
    if (!xlsx.parts.keys.count)
        return refuse_document();
    if (xlsx.styles)
        TRY(xml_read(zip, xlsx.styles, &(Xml){&xlsx, on_style}));
    if (xlsx.strings && zip_file_find(zip, xlsx.strings) >= 0)
        TRY(shared_strings_open(&xlsx.tables.strings, zip, xlsx.strings));
    Status status = xml_read(zip, xlsx.main, &(Xml){&xlsx, on_sheet});
    /* Damage to the texts is told first, since it may be what a sheet failed by. */
    TRY(shared_strings_finish(&xlsx.tables.strings));
    return status;
}
