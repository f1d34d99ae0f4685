/* CommonMark, with GitHub's tables. Users' text never starts a line, so only inline markup can be in it. */
#include "wording.h"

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

static void write_highlights(const Writer *writer) {
    const Report *report = writer->report;
    PUT(writer, "\n## What changed\n\n");
    for (const Highlight *item = report->highlights; item < report->highlights + report->highlight_count;
         item++) {
        PUT(writer, "- **%s:** “", highlight_titles[item->type]);
        say_text(writer, report->labels[item->cluster]);
        PUT(writer, "”. ");
        say_highlight(writer, item);
        PUT(writer, "\n");
    }
}

static void end_table_head(const Writer *writer, size_t figures) {
    PUT(writer, " |\n|:--|");
    while (figures--)
        PUT(writer, "--:|");
    PUT(writer, "\n");
}

static void write_table(const Writer *writer) {
    size_t figures = 0;
    ThemeRow row;
    PUT(writer, "\n## Themes, by complaints\n\n| Theme");
    for (ThemeColumn column = 0; column < THEME_COLUMNS; column++)
        if (column_title(writer->report, column)) {
            PUT(writer, " | %s", column_title(writer->report, column));
            figures++;
        }
    end_table_head(writer, figures);
    for (size_t place = 0; theme_row(writer->report, place, &row); place++) {
        PUT(writer, "| ");
        say_row_name(writer, &row);
        for (ThemeColumn column = 0; column < THEME_COLUMNS; column++)
            if (column_title(writer->report, column)) {
                PUT(writer, " | ");
                say_cell(writer, row.counts, column);
            }
        PUT(writer, " |\n");
    }
}

static void write_groups(const Writer *writer) {
    const Report *report = writer->report;
    PUT(writer, "\n## By ");
    say_text(writer, str_from(report->request->by));
    PUT(writer, "\n\n");
    say_groups_note(writer);
    PUT(writer, "\n\n| Theme");
    for (size_t group = 0; group < report->group_count; group++) {
        PUT(writer, " | ");
        say_group(writer, &report->groups[group]);
    }
    end_table_head(writer, report->group_count);
    for (size_t place = 0; place < GROUP_TOTAL_ROWS + report->theme_count; place++) {
        PUT(writer, "| ");
        say_group_row_name(writer, place);
        for (size_t group = 0; group < report->group_count; group++) {
            PUT(writer, " | ");
            say_group_cell(writer, place, group);
        }
        PUT(writer, " |\n");
    }
}

static void write_quotes(const Writer *writer) {
    const Report *report = writer->report;
    PUT(writer, "\n## In their words\n");
    for (const Theme *theme = report->themes; theme < report->themes + report->theme_count; theme++) {
        PUT(writer, "\n### %td. ", theme - report->themes + 1);
        say_text(writer, report->labels[theme->cluster]);
        PUT(writer, "\n\n");
        say_theme_counts(writer, theme);
        PUT(writer, "\n");
        for (const Quote *quote = theme->quotes; quote < theme->quotes + theme->quote_count; quote++) {
            PUT(writer, "\n> ");
            say_quote(writer, quote);
            PUT(writer, " (");
            say_moment(writer, quote->time);
            PUT(writer, ")\n");
        }
    }
}

Status report_write_markdown(const Report *report, Buffer *text) {
    const Writer *writer = &(Writer){report, text, escape};
    PUT(writer, "# ");
    say_title(writer);
    PUT(writer, "\n\n");
    say_scope(writer);
    PUT(writer, "\n\n");
    say_summary(writer);
    PUT(writer, "\n");
    if (report->highlight_count)
        write_highlights(writer);
    if (report->theme_count)
        write_table(writer);
    if (report->group_count)
        write_groups(writer);
    if (report->has_quotes)
        write_quotes(writer);
    PUT(writer, "\n---\n\n");
    say_method(writer);
    PUT(writer, "\n");
    return buffer_status(text);
}
