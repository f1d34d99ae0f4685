/* The clusters of a reply, as a table for people. */
#include "cluster_command.h"
#include "kindred/base/numbers.h"
#include "terminal.h"

#include <stdio.h>

enum { ID, THEME, SIZE, SHARE, SENTIMENT, EXAMPLE, COLUMNS };
enum { GAP = 2, NARROWEST_TEXT = 12, WIDEST_THEME = 40 };

typedef struct {
    Str cells[COLUMNS];
} Row;

static double number_at(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(json_get(object, key));
}

static Status text_at(Arena *arena, const cJSON *object, const char *key, Str *text) {
    return json_scalar_text(arena, json_get(object, key), text);
}

static Status format_cell(Arena *arena, int decimals, double number, const char *unit, Str *cell) {
    char text[48];
    snprintf(text, sizeof text, "%.*f%s", decimals, number, unit);
    return str_copy(arena, str_from(text), cell);
}

static Status set_amount(Arena *arena, double size, const cJSON *summary, Row *row) {
    TRY(format_cell(arena, 0, size, "", &row->cells[SIZE]));
    return format_cell(arena, 1, 100 * size / number_at(summary, "documents"), "%", &row->cells[SHARE]);
}

/* The commonest, with its share of those that could be judged. */
static Status set_sentiment(Arena *arena, const cJSON *counts, Row *row) {
    const cJSON *commonest = counts->child;
    double judged = 0;
    for (const cJSON *count = counts->child; count; count = count->next) {
        judged += cJSON_GetNumberValue(count);
        commonest = cJSON_GetNumberValue(count) > cJSON_GetNumberValue(commonest) ? count : commonest;
    }
    if (!commonest || judged == 0)
        return STATUS_OK;
    char text[48];
    snprintf(text, sizeof text, "%.0f%% %s", 100 * cJSON_GetNumberValue(commonest) / judged,
             commonest->string);
    return str_copy(arena, str_from(text), &row->cells[SENTIMENT]);
}

static Status fill_row(Arena *arena, const cJSON *summary, const cJSON *cluster, Row *row) {
    TRY(text_at(arena, cluster, "id", &row->cells[ID]));
    TRY(text_at(arena, cluster, "label", &row->cells[THEME]));
    TRY(set_amount(arena, number_at(cluster, "size"), summary, row));
    TRY(set_sentiment(arena, json_get(cluster, "sentiment"), row));
    return text_at(arena, cJSON_GetArrayItem(json_get(cluster, "examples"), 0), "text", &row->cells[EXAMPLE]);
}

static size_t whole_width(const size_t widths[COLUMNS]) {
    size_t whole = 0;
    for (size_t column = 0; column < COLUMNS; column++)
        whole += widths[column] ? widths[column] + GAP : 0;
    return whole - GAP;
}

/* Columns give way in this order, each down to the width beside it. One with no width is left out. */
static void narrow_to(size_t room, size_t widths[COLUMNS]) {
    static const size_t steps[][2] = {{THEME, WIDEST_THEME},
                                      {EXAMPLE, NARROWEST_TEXT},
                                      {EXAMPLE, 0},
                                      {THEME, NARROWEST_TEXT},
                                      {SENTIMENT, 0},
                                      {SHARE, 0},
                                      {THEME, 1}};
    for (size_t step = 0; step < COUNT_OF(steps) && whole_width(widths) > room; step++) {
        size_t *width = &widths[steps[step][0]], least = min_size(steps[step][1], *width);
        *width = least ? *width - min_size(*width - least, whole_width(widths) - room) : 0;
    }
}

static void write_row(const Row *row, const size_t widths[COLUMNS], Buffer *cell, Buffer *table) {
    size_t blanks = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        cell->length = 0;
        size_t spare = widths[column] - terminal_append(cell, row->cells[column], widths[column]);
        size_t before = column == ID || column == SIZE || column == SHARE ? spare : 0;
        blanks += before;
        if (cell->length) {
            buffer_printf(table, "%*s", (int)blanks, "");
            buffer_append_str(table, buffer_str(cell));
            blanks = 0;
        }
        blanks += widths[column] ? spare - before + GAP : 0;
    }
    buffer_append_str(table, STR("\n"));
}

Status theme_table_write(const cJSON *summary, size_t width, Buffer *table) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer cell = {0};
    const cJSON *clusters = json_get(summary, "clusters");
    Row *rows;
    size_t count = 0, widths[COLUMNS] = {0};
    TRY(ALLOC(&arena, rows, (size_t)cJSON_GetArraySize(clusters) + 2));
    rows[count++] =
        (Row){{STR("#"), STR("THEME"), STR("SIZE"), STR("SHARE"), STR("SENTIMENT"), STR("EXAMPLE")}};
    for (const cJSON *cluster = clusters->child; cluster; cluster = cluster->next)
        TRY(fill_row(&arena, summary, cluster, &rows[count++]));
    if (number_at(summary, "unassigned") > 0) {
        rows[count].cells[THEME] = STR("(no theme)");
        TRY(set_amount(&arena, number_at(summary, "unassigned"), summary, &rows[count++]));
    }
    for (size_t column = 0; column < COLUMNS; column++) {
        for (size_t row = 1; row < count; row++, cell.length = 0)
            widths[column] = max_size(widths[column], terminal_append(&cell, rows[row].cells[column], width));
        if (widths[column])
            widths[column] = max_size(widths[column], rows->cells[column].length);
    }
    narrow_to(width, widths);
    for (size_t row = 0; row < count; row++)
        write_row(&rows[row], widths, &cell, table);
    TRY(buffer_status(&cell));
    return buffer_status(table);
}
