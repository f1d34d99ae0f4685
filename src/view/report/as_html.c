/* One page that needs nothing else. Users' text goes only between tags, never in an attribute. */
#include "kindred/base/numbers.h"
#include "layout.h"

static const char head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<style>\n"
    "@page { margin: 16mm 14mm }\n"
    "* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }\n"
    "body { max-width: 54em; margin: 0 auto; padding: 2.5em 1.2em; font: 15px/1.45 system-ui, sans-serif;\n"
    "  color: #1c2430; background: #fff; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.8em; line-height: 1.2; margin: 0 0 .2em }\n"
    "h2 { font-size: 1.2em; margin: 1.6em 0 .5em; break-after: avoid }\n"
    "h3 { font-size: 1em; margin: 0 }\n"
    "p { margin: 0 }\n"
    "small, footer, thead, figcaption, .note, .rest { color: #5b6675 }\n"
    "footer, thead, figcaption { font-size: .85em }\n"
    "footer { margin-top: 2em }\n"
    ".summary { font-size: 1.1em; margin: 1em 0 }\n"
    "figcaption { margin-bottom: .4em }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: .7em }\n"
    ".figures p { flex: 1 1 8em; padding: .6em .9em; border-radius: 6px; background: #f3f5f8 }\n"
    ".figures b { display: block; font-size: 1.7em; line-height: 1.2 }\n"
    "figure { margin: 1.3em 0 0; break-inside: avoid }\n"
    "figure svg { display: block; width: 100%; height: 8em; border-bottom: 1px solid #9aa5b4 }\n"
    ".axis { display: flex; font-size: .85em }\n"
    ".axis span { flex: 1; padding: .2em .5em; border-left: 1px solid #9aa5b4 }\n"
    "td svg { display: block; width: 8em; height: 1.3em; margin-left: auto }\n"
    "rect { fill: #b4bfce } td rect { fill: #52637a } .negative { fill: #c2412d } .before { opacity: .4 }\n"
    "ul { margin: 0; padding: 0; list-style: none } li { margin: .3em 0; break-inside: avoid }\n"
    "mark { padding: .1em .5em; border-radius: 4px; font-size: .85em; background: #fbe9e5; color: #9c2f1e }\n"
    ".table { overflow-x: auto } .note { break-after: avoid }\n"
    "table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "tr, section { break-inside: avoid }\n"
    "th, td { padding: .28em .5em; border-bottom: 1px solid #e1e5eb; text-align: right; font-weight: 400 }\n"
    "th:first-child { padding-left: 0; text-align: left; min-width: 9em; overflow-wrap: anywhere }\n"
    ".worse, .total > * { font-weight: 600 } .worse { color: #b23a27 }\n"
    ".many { font-size: .8em; table-layout: fixed } .many th:first-child { width: 13em }\n"
    "section:not(.groups) { padding: .7em 0; border-top: 1px solid #e1e5eb }\n"
    "h3 small { margin-left: .5em; font-weight: 400 }\n"
    "blockquote { margin: .45em 0 0; padding-left: .8em; border-left: 3px solid #b4bfce }\n"
    "blockquote.negative { border-color: #c2412d } blockquote.positive { border-color: #2f8a5b }\n"
    "blockquote small { white-space: nowrap }\n"
    "@media print { body { max-width: none; padding: 0; font-size: 9.5pt } .table { overflow: visible } }\n"
    "</style>\n";

enum { CHART_HEIGHT = 100, MANY_GROUPS = 7 };

static void escape(Buffer *text, Str plain) {
    for (const char *at = plain.data; at < plain.data + plain.length; at++)
        buffer_append_str(text, *at == '&'   ? STR("&amp;")
                                : *at == '<' ? STR("&lt;")
                                : *at == '>' ? STR("&gt;")
                                             : (Str){at, 1});
}

static void write_figure(const Writer *writer, const char *name, size_t before, size_t now) {
    PUT(writer, "<p>%s<b>", name);
    say_count(writer, now);
    PUT(writer, "</b>");
    if (!writer->report->compared)
        return;
    PUT(writer, "<small>");
    say_change(writer, before, now);
    PUT(writer, " from ");
    say_count(writer, before);
    PUT(writer, "</small>");
}

static void write_share(const Writer *writer, const char *name, Polarity polarity) {
    const Comparison *total = &writer->report->total;
    PUT(writer, "<p>%s<b>", name);
    say_percent(writer, ratio_of(total->current.of[polarity], counts_judged(&total->current)));
    PUT(writer, "</b>");
    if (!writer->report->compared || !counts_judged(&total->previous))
        return;
    PUT(writer, "<small>from ");
    say_percent(writer, ratio_of(total->previous.of[polarity], counts_judged(&total->previous)));
    PUT(writer, "</small>");
}

static void write_figures(const Writer *writer) {
    const Comparison *total = &writer->report->total;
    PUT(writer, "<div class=figures>");
    write_figure(writer, "Mentions", counts_total(&total->previous), counts_total(&total->current));
    write_figure(writer, "Complaints", counts_negative(&total->previous), counts_negative(&total->current));
    write_share(writer, "Negative", POLARITY_NEGATIVE);
    write_share(writer, "Positive", POLARITY_POSITIVE);
    PUT(writer, "</div>\n");
}

static void open_chart(const Writer *writer) {
    PUT(writer, "<svg viewBox=\"0 0 %zu %d\" preserveAspectRatio=none aria-hidden=true>",
        writer->report->bucket_count, CHART_HEIGHT);
}

static void write_bar(const Writer *writer, size_t bucket, size_t count, size_t most, bool negative) {
    double height = CHART_HEIGHT * ratio_of(count, most);
    if (count)
        PUT(writer, "<rect class=\"%s%s\" x=%zu.1 y=%.1f width=.8 height=%.1f />",
            negative ? "negative " : "", bucket < writer->report->previous_buckets ? "before" : "", bucket,
            CHART_HEIGHT - height, height);
}

static void write_timeline(const Writer *writer) {
    const Report *report = writer->report;
    size_t most = 0;
    for (size_t i = 0; i < report->bucket_count; i++)
        most = max_size(most, counts_total(&report->buckets[i].counts));
    PUT(writer, "<figure><figcaption>Mentions every ");
    say_length(writer, report->bucket_length);
    PUT(writer, ", with complaints in red. The tallest bar is ");
    say_count(writer, most);
    PUT(writer, ".</figcaption>");
    open_chart(writer);
    for (size_t i = 0; i < report->bucket_count; i++) {
        write_bar(writer, i, counts_total(&report->buckets[i].counts), most, false);
        write_bar(writer, i, counts_negative(&report->buckets[i].counts), most, true);
    }
    PUT(writer, "</svg><div class=axis>");
    if (report->compared) {
        PUT(writer, "<span class=note>");
        say_span(writer, report->previous);
        PUT(writer, "</span>");
    }
    PUT(writer, "<span>");
    say_span(writer, report->current);
    PUT(writer, "</span></div></figure>\n");
}

static void write_overview(const Writer *writer) {
    write_figures(writer);
    write_timeline(writer);
}

static void write_sparkline(const Writer *writer, const size_t *counts) {
    size_t most = 0;
    for (size_t i = 0; i < writer->report->bucket_count; i++)
        most = max_size(most, counts[i]);
    open_chart(writer);
    for (size_t i = 0; i < writer->report->bucket_count; i++)
        write_bar(writer, i, counts[i], most, false);
    PUT(writer, "</svg>");
}

static void open_quote(const Writer *writer, Polarity polarity) {
    PUT(writer, "<blockquote class=\"%s\">", polarity ? polarity_name(polarity) : "");
}

static void open_head(const Writer *writer, Table table) {
    PUT(writer, "<div class=table><table%s><thead><tr><th>Theme",
        table == TABLE_OF_GROUPS && writer->report->group_count >= MANY_GROUPS ? " class=many" : "");
}

static void close_head(const Writer *writer, Table table, UNUSED size_t figures) {
    PUT(writer, "%s<tbody>\n", table == TABLE_OF_THEMES ? "<th>Over time" : "");
}

static void open_row(const Writer *writer, Table table, const Theme *theme) {
    PUT(writer, "<tr%s><th scope=row>",
        theme                      ? ""
        : table == TABLE_OF_THEMES ? " class=rest"
                                   : " class=total");
}

static void open_cell(const Writer *writer, Table table, Emphasis emphasis) {
    if (table == TABLE_OF_GROUPS)
        PUT(writer, "<td style=\"background: rgb(60 120 200 / %.2f)\">", emphasis.strength / 2);
    else
        PUT(writer, "<td%s>", emphasis.is_worse ? " class=worse" : "");
}

static void close_row(const Writer *writer, Table table, const Theme *theme) {
    if (table == TABLE_OF_THEMES) {
        PUT(writer, "<td>");
        if (theme)
            write_sparkline(writer, theme->timeline);
    }
    PUT(writer, "\n");
}

static const Markup html = {
    .opening = "<h1>{}</h1>\n<p class=note>{}</p>\n<p class=summary>{}</p>\n",
    .section = "<h2>{}</h2>\n{}",
    .list = "<ul>{}</ul>\n",
    .highlight = "<li><mark>{}</mark> <b><bdi>{}</bdi></b>: {}\n",
    .groups = "<section class=groups><h2>{}</h2>\n<p class=note>{}</p>{}</section>\n",
    .theme = "<section><h3>{}. <bdi>{}</bdi> <small>{}</small></h3>\n{}</section>\n",
    .quote = "<bdi>{}</bdi> <small>{}</small></blockquote>\n",
    .closing = "<footer>{}</footer>\n</html>\n",
    .table = {"<th>", "</table></div>\n", open_head, close_head, open_row, open_cell, close_row},
    .open_quote = open_quote,
    .write_overview = write_overview,
};

Status report_write_html(const Report *report, Buffer *text) {
    const Writer *writer = &(Writer){report, text, escape};
    PUT(writer, "%s<title>", head);
    say_title(writer);
    PUT(writer, "</title>\n");
    return report_lay_out(writer, &html);
}
