#include "layout.h"

enum { LEAST_MARKED = 10 };

/* Writes the markup up to its next gap, or to its end. Returns what is left. */
static const char *put(const Writer *writer, const char *markup) {
    const char *gap = strstr(markup, "{}"), *end = gap ? gap : markup + strlen(markup);
    buffer_append(writer->text, markup, (size_t)(end - markup));
    return gap ? gap + strlen("{}") : end;
}

/* Fills the next gap. */
static const char *fill(const Writer *writer, const char *markup, const char *words) {
    markup = put(writer, markup);
    PUT(writer, "%s", words);
    return markup;
}

/* The same, with whatever the call writes. */
#define FILL(writer, markup, call) ((markup) = put(writer, markup), call)

static void write_section(const Writer *writer, const Markup *markup, const char *heading,
                          void (*write_body)(const Writer *, const Markup *)) {
    const char *rest = fill(writer, markup->section, heading);
    FILL(writer, rest, write_body(writer, markup));
    put(writer, rest);
}

static void write_highlights(const Writer *writer, const Markup *markup) {
    const Report *report = writer->report;
    const char *list = put(writer, markup->list);
    for (const Highlight *item = report->highlights; item < report->highlights + report->highlight_count;
         item++) {
        const char *rest = fill(writer, markup->highlight, highlight_titles[item->type]);
        FILL(writer, rest, say_text(writer, report->labels[item->cluster]));
        FILL(writer, rest, say_highlight(writer, item));
        put(writer, rest);
    }
    put(writer, list);
}

/* Half as many complaints again, and more than a handful. */
static bool is_worse(const Comparison *counts) {
    size_t before = counts_negative(&counts->previous), now = counts_negative(&counts->current);
    return 2 * now >= 3 * before && now >= before + LEAST_MARKED;
}

static void write_themes(const Writer *writer, const Markup *markup) {
    size_t figures = 0;
    ThemeRow row;
    markup->table.open_head(writer, TABLE_OF_THEMES);
    for (ThemeColumn column = 0; column < THEME_COLUMNS; column++)
        if (column_title(writer->report, column)) {
            PUT(writer, "%s%s", markup->table.before_title, column_title(writer->report, column));
            figures++;
        }
    markup->table.close_head(writer, TABLE_OF_THEMES, figures);
    for (size_t place = 0; theme_row(writer->report, place, &row); place++) {
        markup->table.open_row(writer, TABLE_OF_THEMES, row.theme);
        say_row_name(writer, &row);
        for (ThemeColumn column = 0; column < THEME_COLUMNS; column++)
            if (column_title(writer->report, column)) {
                bool marked = row.theme && column == COLUMN_COMPLAINTS_CHANGE && is_worse(row.counts);
                markup->table.open_cell(writer, TABLE_OF_THEMES, (Emphasis){marked});
                say_cell(writer, row.counts, column);
            }
        markup->table.close_row(writer, TABLE_OF_THEMES, row.theme);
    }
    put(writer, markup->table.ending);
}

static void write_groups_table(const Writer *writer, const Markup *markup) {
    const Report *report = writer->report;
    double highest = 0;
    markup->table.open_head(writer, TABLE_OF_GROUPS);
    for (size_t group = 0; group < report->group_count; group++) {
        put(writer, markup->table.before_title);
        say_group(writer, &report->groups[group]);
        for (size_t place = 0; place < report->theme_count; place++)
            highest = fmax(highest, theme_rate(report, &report->themes[place], group));
    }
    markup->table.close_head(writer, TABLE_OF_GROUPS, report->group_count);
    for (size_t place = 0; place < GROUP_TOTAL_ROWS + report->theme_count; place++) {
        const Theme *theme = place < GROUP_TOTAL_ROWS ? NULL : &report->themes[place - GROUP_TOTAL_ROWS];
        markup->table.open_row(writer, TABLE_OF_GROUPS, theme);
        say_group_row_name(writer, place);
        for (size_t group = 0; group < report->group_count; group++) {
            double strength = theme && highest ? theme_rate(report, theme, group) / highest : 0;
            markup->table.open_cell(writer, TABLE_OF_GROUPS, (Emphasis){.strength = strength});
            say_group_cell(writer, place, group);
        }
        markup->table.close_row(writer, TABLE_OF_GROUPS, theme);
    }
    put(writer, markup->table.ending);
}

static void write_groups(const Writer *writer, const Markup *markup) {
    const char *rest = fill(writer, markup->groups, "By ");
    say_text(writer, str_from(writer->report->request->by));
    FILL(writer, rest, say_groups_note(writer));
    FILL(writer, rest, write_groups_table(writer, markup));
    put(writer, rest);
}

static void write_quotes_of(const Writer *writer, const Markup *markup, const Theme *theme) {
    for (const Quote *quote = theme->quotes; quote < theme->quotes + theme->quote_count; quote++) {
        const char *rest = markup->quote;
        markup->open_quote(writer, quote->polarity);
        FILL(writer, rest, say_quote(writer, quote));
        FILL(writer, rest, say_moment(writer, quote->time));
        put(writer, rest);
    }
}

static void write_quotes(const Writer *writer, const Markup *markup) {
    const Report *report = writer->report;
    for (const Theme *theme = report->themes; theme < report->themes + report->theme_count; theme++) {
        const char *rest = markup->theme;
        FILL(writer, rest, PUT(writer, "%td", theme - report->themes + 1));
        FILL(writer, rest, say_text(writer, report->labels[theme->cluster]));
        FILL(writer, rest, say_theme_counts(writer, theme));
        FILL(writer, rest, write_quotes_of(writer, markup, theme));
        put(writer, rest);
    }
}

Status report_lay_out(const Writer *writer, const Markup *markup) {
    const Report *report = writer->report;
    const char *opening = markup->opening, *closing = markup->closing;
    FILL(writer, opening, say_title(writer));
    FILL(writer, opening, say_scope(writer));
    FILL(writer, opening, say_summary(writer));
    put(writer, opening);
    if (markup->write_overview && counts_total(&report->total.current))
        markup->write_overview(writer);
    if (report->highlight_count)
        write_section(writer, markup, "What changed", write_highlights);
    if (report->theme_count)
        write_section(writer, markup, "Themes, by complaints", write_themes);
    if (report->group_count)
        write_groups(writer, markup);
    if (report->has_quotes)
        write_section(writer, markup, "In their words", write_quotes);
    FILL(writer, closing, say_method(writer));
    put(writer, closing);
    return buffer_status(writer->text);
}
