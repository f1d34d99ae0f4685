#include "record/state.h"
#include "json/social_media_layouts.h"

#define AT(member) offsetof(IngestOptions, member)

const char *const INPUT_NAMES[] = {"json", "csv", "text", NULL};

const Option ingest_options[] = {
    {"id_field", OPTION_TEXT, AT(id_field), NULL,
     "The column or key with the ids, or none to have new ones given."},
    {"text_field", OPTION_TEXT, AT(text_field), NULL,
     "The column or key with the text, several with commas to join them, or none."},
    {"time_field", OPTION_TEXT, AT(time_field), NULL, "The column or key with the time, or none."},
    {"records_field", OPTION_TEXT, AT(records_field), NULL,
     "The key of the JSON list that holds the records, with dots if it is nested, or none."},
    {"sheet", OPTION_TEXT, AT(sheet), NULL,
     "The name of a workbook's sheet; by default the first with a table."},
    {"file", OPTION_TEXT, AT(file), NULL,
     "The file to read in a zip archive, or a pattern such as posts-*.csv."},
    {"on_error", OPTION_CHOICE, AT(on_error), "fail",
     "With skip, bad records are listed and the others kept.", .choices = CHOICES("fail", "skip")},
    {"input", OPTION_CHOICE, AT(input), NULL, "What the input is, whatever its content type.",
     .choices = INPUT_NAMES},
    {"layout", OPTION_CHOICE, AT(layout), NULL,
     "The shape of JSON records; documents takes them as they are.", .choices = LAYOUT_NAMES},
    {"charset", OPTION_TEXT, AT(charset), NULL, "The character set of a file with no byte-order mark."},
    {"tz", OPTION_TEXT, AT(tz), NULL, "The time zone of times that have no offset; UTC by default."},
    {"date_order", OPTION_CHOICE, AT(date_order), NULL, "How to read a date such as 01/02/2024.",
     .choices = CHOICES("day_first", "month_first", "year_first")},
    {"epoch", OPTION_CHOICE, AT(epoch), NULL, "The unit of times that are numbers.",
     .choices = CHOICES("seconds", "milliseconds", "microseconds", "nanoseconds", "spreadsheet")},
    {"delimiter", OPTION_CHOICE, AT(delimiter), NULL, "What separates a table's cells.",
     .choices = CHOICES("tab", "semicolon", "comma", "pipe")},
    {"quotes", OPTION_CHOICE, AT(quotes), "double",
     "With none, a quote in a table is a character like any other.", .choices = CHOICES("double", "none")},
    {"decimal", OPTION_CHOICE, AT(decimal), NULL, "The decimal mark of a table's numbers.",
     .choices = CHOICES("point", "comma")},
    {"header_row", OPTION_INTEGER, AT(header_row), NULL, "The line of a table's header, or 0 if it has none.",
     0, 1000000},
    {"as_text", OPTION_LIST, AT(as_text), NULL, "Fields to keep as text, whatever they look like."},
    {0},
};
