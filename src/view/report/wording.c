#include "wording.h"

#include <time.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* What fits a printed page. */
enum { QUOTE_CHARACTERS = 400, VALUE_CHARACTERS = 60, LEADING_THEMES = 3 };

/* A change from fewer is given as a count, since "+300%" of one mention misleads. */
enum { LEAST_FOR_PERCENT = 5 };

const char *const highlight_titles[] = {"New", "Spike", "Turned negative"};

/* An override of direction would reach beyond the text that it is in. */
static void say_start_of(const Writer *writer, Str text, size_t most) {
    size_t at = 0;
    bool spaced = true;
    for (size_t said = 0; at < text.length && said < most; said++) {
        size_t start = at;
        UChar32 character;
        U8_NEXT((const uint8_t *)text.data, at, text.length, character);
        bool is_space =
            character < 0 || u_isUWhiteSpace(character) || u_charType(character) == U_CONTROL_CHAR;
        if (!is_space && u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL))
            continue;
        if (!is_space)
            writer->escape(writer->text, (Str){text.data + start, at - start});
        else if (!spaced && at < text.length)
            PUT(writer, " ");
        spaced = is_space;
    }
    if (at < text.length)
        PUT(writer, "…");
}

void say_text(const Writer *writer, Str text) {
    say_start_of(writer, text, SIZE_MAX);
}

void say_count(const Writer *writer, size_t count) {
    if (count >= 1000)
        say_count(writer, count / 1000);
    PUT(writer, count >= 1000 ? ",%03zu" : "%zu", count % 1000);
}

static void say_counted(const Writer *writer, size_t count, const char *noun) {
    say_count(writer, count);
    PUT(writer, " %s%s", noun, count == 1 ? "" : "s");
}

void say_percent(const Writer *writer, double share) {
    if (isnan(share))
        PUT(writer, "–");
    else
        PUT(writer, "%.*f%%", share > 0 && share < 0.0095, 100 * share);
}

void say_change(const Writer *writer, size_t before, size_t now) {
    size_t step = now > before ? now - before : before - now;
    size_t shown = before < LEAST_FOR_PERCENT ? step : (size_t)round(100 * ratio_of(step, before));
    PUT(writer, "%s", !shown ? "" : now > before ? "+" : "−");
    say_count(writer, shown);
    PUT(writer, "%s", before < LEAST_FOR_PERCENT ? "" : "%");
}

static struct tm local_time(const Writer *writer, int64_t time) {
    struct tm date = {0};
    int64_t local = time + zone_offset(writer->report->zone, time);
    gmtime_r(&(time_t){local / 1000 - (local % 1000 < 0)}, &date);
    return date;
}

static void say_date(const Writer *writer, const struct tm *date, bool with_month, bool with_year) {
    char month[32];
    strftime(month, sizeof month, " %B", date);
    PUT(writer, "%d%s", date->tm_mday, with_month ? month : "");
    if (with_year)
        PUT(writer, " %d", 1900 + date->tm_year);
}

void say_moment(const Writer *writer, int64_t time) {
    struct tm date = local_time(writer, time);
    say_date(writer, &date, true, false);
    PUT(writer, ", %02d:%02d", date.tm_hour, date.tm_min);
}

void say_span(const Writer *writer, TimeSpan span) {
    struct tm from = local_time(writer, span.from), to = local_time(writer, span.to);
    bool whole_days = !(from.tm_hour | from.tm_min | to.tm_hour | to.tm_min) && span_length(span) > HOUR;
    if (!whole_days && span_length(span) % DAY == 0) {
        int64_t days = span_length(span) / DAY;
        PUT(writer, "%lld %s to ", days == 1 ? 24LL : days, days == 1 ? "hours" : "days");
        say_date(writer, &to, true, true);
        PUT(writer, ", %02d:%02d", to.tm_hour, to.tm_min);
        return;
    }
    if (whole_days)
        to = local_time(writer, span.to - 1);
    bool same_year = from.tm_year == to.tm_year, same_day = same_year && from.tm_yday == to.tm_yday;
    if (!same_day) {
        say_date(writer, &from, !whole_days || !same_year || from.tm_mon != to.tm_mon, !same_year);
        if (!whole_days)
            PUT(writer, ", %02d:%02d,", from.tm_hour, from.tm_min);
        PUT(writer, " to ");
    }
    say_date(writer, &to, true, true);
    if (!whole_days && same_day)
        PUT(writer, ", %02d:%02d to %02d:%02d", from.tm_hour, from.tm_min, to.tm_hour, to.tm_min);
    else if (!whole_days)
        PUT(writer, ", %02d:%02d", to.tm_hour, to.tm_min);
}

void say_length(const Writer *writer, int64_t length) {
    int64_t unit = length % DAY == 0 ? DAY : length % HOUR == 0 ? HOUR : MINUTE;
    if (length > unit)
        PUT(writer, "%lld ", (long long)(length / unit));
    PUT(writer, "%s%s", unit == DAY ? "day" : unit == HOUR ? "hour" : "minute", length > unit ? "s" : "");
}

static void say_filter(const Writer *writer, const Filter *filter) {
    for (const Condition *where = filter->where; where < filter->where + filter->where_count; where++) {
        PUT(writer, "%s", where == filter->where ? " Only where " : " and ");
        say_text(writer, where->field);
        for (size_t i = 0; i < where->value_count; i++) {
            PUT(writer, "%s", i ? " or " : " is ");
            say_text(writer, where->values[i].text);
        }
    }
    PUT(writer, "%s", filter->where_count ? "." : "");
    if (!filter->q.length)
        return;
    PUT(writer, " Only mentions that match “");
    say_text(writer, filter->q);
    PUT(writer, "”.");
}

void say_title(const Writer *writer) {
    say_text(writer, str_from(writer->report->corpus));
    if (!writer->report->bucket_count)
        return;
    PUT(writer, ": ");
    say_span(writer, writer->report->current);
}

void say_scope(const Writer *writer) {
    const Report *report = writer->report;
    if (report->compared) {
        PUT(writer, "Compared with ");
        say_span(writer, report->previous);
        PUT(writer, ". ");
    }
    PUT(writer, "Times are in ");
    say_text(writer, str_from(report->request->tz));
    PUT(writer, ".");
    say_filter(writer, &report->filter);
}

static void say_volume(const Writer *writer) {
    const Comparison *total = &writer->report->total;
    size_t now = counts_total(&total->current), before = counts_total(&total->previous);
    say_counted(writer, now, "mention");
    if (writer->report->compared) {
        PUT(writer, ", %s ", now > before ? "up from" : now < before ? "down from" : "against");
        say_count(writer, before);
        PUT(writer, " in the period before");
    }
    PUT(writer, ".");
    if (!counts_judged(&total->current))
        return;
    PUT(writer, " ");
    say_percent(writer, negative_share(&total->current));
    PUT(writer, " were negative");
    if (writer->report->compared && counts_judged(&total->previous)) {
        PUT(writer, ", against ");
        say_percent(writer, negative_share(&total->previous));
    }
    PUT(writer, ".");
}

static void say_leading_themes(const Writer *writer) {
    const Report *report = writer->report;
    size_t count = 0;
    while (count < LEADING_THEMES && count < report->theme_count &&
           counts_negative(&report->themes[count].counts.current))
        count++;
    for (size_t i = 0; i < count; i++) {
        PUT(writer, "%s“", !i ? " Complaints were led by " : i + 1 < count ? ", " : " and ");
        say_text(writer, report->labels[report->themes[i].cluster]);
        PUT(writer, "” (");
        say_count(writer, counts_negative(&report->themes[i].counts.current));
        PUT(writer, ")%s", i + 1 < count ? "" : ".");
    }
}

void say_summary(const Writer *writer) {
    const Report *report = writer->report;
    say_volume(writer);
    say_leading_themes(writer);
    if (report->waiting)
        PUT(writer, " The monitor has no themes yet.");
    if (!report->compared && counts_total(&report->total.current))
        PUT(writer, " The mentions do not go back far enough to compare with the period before.");
    if (report->newest != TIME_NONE && counts_total(&report->total.current) &&
        report->newest < report->current.to - MINUTE - span_length(report->current) / 10) {
        PUT(writer, " The mentions end before the period does, on ");
        say_moment(writer, report->newest);
        PUT(writer, ".");
    }
}

void say_highlight(const Writer *writer, const Highlight *highlight) {
    const Comparison *counts = &writer->report->clusters[highlight->cluster];
    if (highlight->type == HIGHLIGHT_NEGATIVE) {
        say_percent(writer, negative_share(&counts->current));
        PUT(writer, " negative, up from ");
        say_percent(writer, negative_share(&counts->previous));
    } else if (highlight->type == HIGHLIGHT_NEW) {
        say_counted(writer, highlight->test.count, "mention");
        PUT(writer, ", up from ");
        say_count(writer, counts_total(&counts->previous));
    } else {
        say_counted(writer, highlight->test.count, "mention");
        PUT(writer, " in the ");
        say_length(writer, span_length(highlight->span));
        PUT(writer, " from ");
        say_moment(writer, highlight->span.from);
        PUT(writer, "; usually %s", highlight->test.expected < 1 ? "under " : "");
        say_count(writer, (size_t)round(fmax(1, highlight->test.expected)));
    }
    PUT(writer, ".");
}

void say_theme_counts(const Writer *writer, const Theme *theme) {
    const Comparison *counts = &theme->counts;
    say_counted(writer, counts_negative(&counts->current), "complaint");
    PUT(writer, " in ");
    say_counted(writer, counts_total(&counts->current), "mention");
    if (writer->report->compared) {
        PUT(writer, "; before, ");
        say_count(writer, counts_negative(&counts->previous));
        PUT(writer, " in ");
        say_count(writer, counts_total(&counts->previous));
    }
    PUT(writer, ".");
}

void say_quote(const Writer *writer, const Quote *quote) {
    PUT(writer, "“");
    say_start_of(writer, quote->text, QUOTE_CHARACTERS);
    PUT(writer, "”");
}

void say_group(const Writer *writer, const Group *group) {
    say_start_of(writer, group->value.data ? group->value : STR("Not given"), VALUE_CHARACTERS);
}

void say_groups_note(const Writer *writer) {
    PUT(writer, "Each theme as a share of that column’s mentions.");
    if (!writer->report->other_groups)
        return;
    PUT(writer, " Not shown: ");
    say_counted(writer, writer->report->other_groups, "smaller group");
    PUT(writer, ".");
}

void say_method(const Writer *writer) {
    const Report *report = writer->report;
    PUT(writer, "Made by Kindred. A complaint is a negative mention. ");
    if (report->sentiment_is_derived) {
        PUT(writer, "Sentiment is judged from the text, and can be wrong about a single mention.");
    } else {
        PUT(writer, "Sentiment comes from the field “");
        say_text(writer, str_from(report->sentiment_field));
        PUT(writer, "”.");
    }
    if (!report->total.current.of[POLARITY_NONE])
        return;
    PUT(writer, " It is unknown for ");
    say_counted(writer, report->total.current.of[POLARITY_NONE], "mention");
    PUT(writer, ".");
}

bool theme_row(const Report *report, size_t place, ThemeRow *row) {
    size_t others = report->other_theme_count > 0;
    if (place < report->theme_count)
        *row = (ThemeRow){&report->themes[place], &report->themes[place].counts};
    else
        *row = (ThemeRow){.counts = place < report->theme_count + others ? &report->other_themes
                                                                         : &report->unassigned};
    return place < report->theme_count + others + (counts_total(&report->unassigned.current) > 0);
}

void say_row_name(const Writer *writer, const ThemeRow *row) {
    if (row->theme)
        say_text(writer, writer->report->labels[row->theme->cluster]);
    else if (row->counts == &writer->report->unassigned)
        PUT(writer, "In no theme");
    else
        say_counted(writer, writer->report->other_theme_count, "other theme");
}

const char *column_title(const Report *report, ThemeColumn column) {
    const char *change = report->compared ? "Change" : NULL;
    return (const char *[]){"Complaints", change, "Mentions", change, "Negative"}[column];
}

void say_cell(const Writer *writer, const Comparison *counts, ThemeColumn column) {
    size_t (*count)(const SentimentCounts *) = column < COLUMN_MENTIONS ? counts_negative : counts_total;
    if (column == COLUMN_NEGATIVE_SHARE)
        say_percent(writer, negative_share(&counts->current));
    else if (column == COLUMN_COMPLAINTS || column == COLUMN_MENTIONS)
        say_count(writer, count(&counts->current));
    else
        say_change(writer, count(&counts->previous), count(&counts->current));
}

void say_group_row_name(const Writer *writer, size_t place) {
    if (place < GROUP_TOTAL_ROWS)
        PUT(writer, "%s", place ? "Negative" : "All mentions");
    else
        say_text(writer, writer->report->labels[writer->report->themes[place - GROUP_TOTAL_ROWS].cluster]);
}

void say_group_cell(const Writer *writer, size_t place, size_t group) {
    const Report *report = writer->report;
    if (place >= GROUP_TOTAL_ROWS)
        say_percent(writer, theme_rate(report, &report->themes[place - GROUP_TOTAL_ROWS], group));
    else if (place)
        say_percent(writer, negative_share(&report->groups[group].counts));
    else
        say_count(writer, counts_total(&report->groups[group].counts));
}
