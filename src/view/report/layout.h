/* A report's sections and tables, in any format's markup. */
#pragma once

#include "wording.h"

typedef enum { TABLE_OF_THEMES, TABLE_OF_GROUPS } Table;

/* How a cell may be set off. */
typedef struct {
    bool is_worse;
    double strength; /* in the table of groups, from 0 to 1 */
} Emphasis;

/* A head opens with the title of the first column. `theme` is NULL in a row of totals or of the rest. */
typedef struct {
    const char *before_title, *ending;
    void (*open_head)(const Writer *writer, Table table);
    void (*close_head)(const Writer *writer, Table table, size_t figures);
    void (*open_row)(const Writer *writer, Table table, const Theme *theme);
    void (*open_cell)(const Writer *writer, Table table, Emphasis emphasis);
    void (*close_row)(const Writer *writer, Table table, const Theme *theme);
} TableMarkup;

/* Each string has a {} for each of the parts that its comment lists. */
typedef struct {
    const char *opening;   /* title, scope, summary */
    const char *section;   /* heading, body */
    const char *list;      /* items */
    const char *highlight; /* kind, label, what happened */
    const char *groups;    /* heading, note, table */
    const char *theme;     /* rank, label, counts, quotes */
    const char *quote;     /* text, time; it follows open_quote() */
    const char *closing;   /* method */
    TableMarkup table;
    void (*open_quote)(const Writer *writer, Polarity polarity);
    void (*write_overview)(const Writer *writer); /* may be NULL */
} Markup;

Status report_lay_out(const Writer *writer, const Markup *markup);
