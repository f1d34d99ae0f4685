/* Workbooks and archives. Random bytes seldom pass a zip's checksums, so they are put into a sound one. */
#include "fuzz.h"

#include "kindred/base/buffer.h"

#include <zip.h>

typedef struct {
    const char *name, *before, *content, *after; /* the input may take the place of `content` */
} Part;

#define LINK(kind, target) "<R Id='" kind "' Type='/" kind "' Target='" target "'/>"

static const Part XLSX[] = {
    {"_rels/.rels", "<a>", LINK("officeDocument", "xl/b.xml"), "</a>"},
    {"xl/_rels/b.xml.rels", "<a>", LINK("worksheet", "w") LINK("styles", "/f") LINK("sharedStrings", "s"),
     "</a>"},
    {"xl/b.xml", "<a>",
     "<p date1904='1'/><sheet name='A' r:id='worksheet'/><sheet state='hidden' id='worksheet'/>", "</a>"},
    {"f", "<a><numFmt numFmtId='200' formatCode='", "[Red]d\\-\"x\"h", "'/><xf/><xf numFmtId='200'/></a>"},
    {"xl/s", "<a><si><t>", "text</t></si><si><r><t>a_x000D_b</t></r><rPh><t>c</t></rPh><t>", "</t></si></a>"},
    {"xl/w", "<a><row><c t='s'><v>0</v></c><c t='str'><v>date</v></c></row><row><c s='1'><v>",
     "1.5</v></c></row><row r='4'><c t='s'><v>1</v></c><c r='B4' s='1'><f/><v>45000.25",
     "</v></c></row></a>"},
    {0}};
static const Part ODS[] = {
    {"META-INF/manifest.xml", "<a>", "", "</a>"},
    {"content.xml",
     "<spreadsheet><table><table-row><table-cell><p>text</p></table-cell></table-row><table-row><table-cell>",
     "<p>a<s c='2'/><tab/></p></table-cell></table-row><table-row number-rows-repeated='2'><table-cell "
     "time-value='PT1H2.5S'/><table-cell date-value='2024-01-09T08:05:00' number-columns-repeated='2'/>"
     "<table-cell value='5'><p>05</p>",
     "</table-cell></table-row></table></spreadsheet>"},
    {0}};
static const Part ARCHIVE[] = {
    {"a.csv", "", "id,text\n1,late\n", ""}, {"b/c.json", "", "{\"text\": \"cold\"}", ""}, {0}};

/* Writes `input` over a stretch of the content, so that short inputs change one thing in a sound part. */
static void append_part(Buffer *text, const Part *part, const uint8_t *cut, Str input) {
    Str content = str_from(part->content);
    size_t from = cut ? cut[0] % (content.length + 1) : 0,
           to = cut ? from + cut[1] % (content.length - from + 1) : 0;
    buffer_printf(text, "%s%.*s", part->before, (int)from, content.data);
    buffer_append(text, input.data, cut ? input.length : 0);
    buffer_printf(text, "%s%s", content.data + to, part->after);
}

static void upload_zip(const Part *parts, size_t changed, const uint8_t *cut, Str input) {
    SCOPED(arena_free) Arena arena = {0};
    zip_source_t *file = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(file, ZIP_TRUNCATE, NULL);
    zip_source_keep(file);
    for (size_t i = 0; parts[i].name; i++) {
        Buffer text = {0};
        append_part(&text, &parts[i], i == changed ? cut : NULL, input);
        size_t length = text.length;
        zip_source_t *content = zip_source_buffer(zip, buffer_finish(&text, &arena), length, 0);
        REQUIRE(zip_file_add(zip, parts[i].name, content, 0) >= 0 &&
                !zip_set_file_compression(zip, i, ZIP_CM_STORE, 0));
    }
    zip_stat_t stat;
    char *bytes;
    REQUIRE(!zip_close(zip) && !zip_source_stat(file, &stat) && ALLOC(&arena, bytes, stat.size) == STATUS_OK);
    REQUIRE(!zip_source_open(file) && zip_source_read(file, bytes, stat.size) == (zip_int64_t)stat.size);
    zip_source_free(file);
    fuzz_upload((IngestBody){{bytes, stat.size}});
    bytes[(cut[0] * 256u + cut[1]) % stat.size] ^= (char)input.length;
    fuzz_upload((IngestBody){{bytes, stat.size}});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3)
        return 0;
    Str input = {(const char *)data + 3, size - 3};
    size_t choice = data[0] % 12;
    if (choice < 10) {
        upload_zip(choice < 6   ? XLSX
                   : choice < 8 ? ODS
                                : ARCHIVE,
                   choice < 6 ? choice : choice % 2, data + 1, input);
        return 0;
    }
    SCOPED(buffer_free) Buffer body = {0};
    buffer_append_str(&body, choice == 10 ? STR("\x28\xb5\x2f\xfd") : STR("\3757zXZ\0\0\0\xff\x12\xd9\x41"));
    buffer_append_str(&body, input);
    fuzz_upload((IngestBody){buffer_str(&body)});
    return 0;
}
