/* CommonMark, with GitHub's tables. Users' text never starts a line, so only inline markup can be in it. */
#include "layout.h"

#include <ctype.h>

static bool ends_with(const Buffer *text, Str end) {
    return text->length >= end.length &&
           memcmp(text->data + text->length - end.length, end.data, end.length) == 0;
}

/* Bare addresses would become links, and on some sites @name calls a person and #12 links to an issue, even
 * when escaped. A word joiner parts them unseen. */
static void escape(Buffer *text, Str plain) {
    for (const char *at = plain.data; at < plain.data + plain.length; at++) {
        if (strchr("\\`*_[]<>|&~#$", *at))
            buffer_append_str(text, STR("\\"));
        else if ((*at == '/' && ends_with(text, STR(":"))) || (*at == '.' && ends_with(text, STR("www"))) ||
                 (ends_with(text, STR(".")) && (isalpha((unsigned char)*at))) ||
                 (ends_with(text, STR("#")) && isdigit((unsigned char)*at)))
            buffer_append_str(text, STR("\u2060"));
        buffer_append_str(text, *at == '@' ? STR("@\u2060") : (Str){at, 1});
    }
}

static void open_quote(const Writer *writer, UNUSED Polarity polarity) {
    PUT(writer, "\n> ");
}

static void open_head(const Writer *writer, UNUSED Table table) {
    PUT(writer, "\n| Theme");
}

static void close_head(const Writer *writer, UNUSED Table table, size_t figures) {
    PUT(writer, " |\n|:--|");
    while (figures--)
        PUT(writer, "--:|");
    PUT(writer, "\n");
}

static void open_row(const Writer *writer, UNUSED Table table, UNUSED const Theme *theme) {
    PUT(writer, "| ");
}

static void open_cell(const Writer *writer, UNUSED Table table, UNUSED Emphasis emphasis) {
    PUT(writer, " | ");
}

static void close_row(const Writer *writer, UNUSED Table table, UNUSED const Theme *theme) {
    PUT(writer, " |\n");
}

static const Markup markdown = {
    .opening = "# {}\n\n{}\n\n{}\n",
    .section = "\n## {}\n{}",
    .list = "\n{}",
    .highlight = "- **{}:** “{}”. {}\n",
    .groups = "\n## {}\n\n{}\n{}",
    .theme = "\n### {}. {}\n\n{}\n{}",
    .quote = "{} ({})\n",
    .closing = "\n---\n\n{}\n",
    .table = {" | ", "", open_head, close_head, open_row, open_cell, close_row},
    .open_quote = open_quote,
};

Status report_write_markdown(const Report *report, Buffer *text) {
    return report_lay_out(&(Writer){report, text, escape}, &markdown);
}
