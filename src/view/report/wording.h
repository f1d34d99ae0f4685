/* A report's words, which all its formats share. They hold no markup, and users' text goes through the
 * format's own `escape`. */
#pragma once

#include "contents.h"

typedef struct {
    const Report *report;
    Buffer *text;
    void (*escape)(Buffer *text, Str plain);
} Writer;

#define PUT(writer, ...) buffer_printf((writer)->text, __VA_ARGS__)

/* On one line, without control characters. */
void say_text(const Writer *writer, Str text);
void say_count(const Writer *writer, size_t count);

/* A dash for NAN. */
void say_percent(const Writer *writer, double share);

/* "+12%", or how many more where there were too few for that to mean much. */
void say_change(const Writer *writer, size_t before, size_t now);
void say_moment(const Writer *writer, int64_t time);
void say_span(const Writer *writer, TimeSpan span);
void say_length(const Writer *writer, int64_t length);

void say_title(const Writer *writer);

/* The period before, the zone and the filter. */
void say_scope(const Writer *writer);
void say_summary(const Writer *writer);

/* What follows the label. */
void say_highlight(const Writer *writer, const Highlight *highlight);
void say_theme_counts(const Writer *writer, const Theme *theme);
void say_quote(const Writer *writer, const Quote *quote);
void say_group(const Writer *writer, const Group *group);
void say_groups_note(const Writer *writer);
void say_method(const Writer *writer);

/* By HighlightType. */
extern const char *const highlight_titles[];

/* The table of themes has a row for each, and then for the other themes and the unassigned if they have any.
 */
typedef struct {
    const Theme *theme; /* NULL in the last two */
    const Comparison *counts;
} ThemeRow;

bool theme_row(const Report *report, size_t place, ThemeRow *row);
void say_row_name(const Writer *writer, const ThemeRow *row);

/* Its other columns. Those of a change are left out when nothing is compared. */
typedef enum {
    COLUMN_COMPLAINTS,
    COLUMN_COMPLAINTS_CHANGE,
    COLUMN_MENTIONS,
    COLUMN_MENTIONS_CHANGE,
    COLUMN_NEGATIVE_SHARE,
    THEME_COLUMNS
} ThemeColumn;

/* NULL for one that is left out. */
const char *column_title(const Report *report, ThemeColumn column);
void say_cell(const Writer *writer, const Comparison *counts, ThemeColumn column);

/* The table of groups has their mentions, their negative share, and then a row for each theme. */
enum { GROUP_TOTAL_ROWS = 2 };

void say_group_row_name(const Writer *writer, size_t place);
void say_group_cell(const Writer *writer, size_t place, size_t group);
