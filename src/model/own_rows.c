#include "own_rows.h"

/* The columns that are added. */
enum { CLUSTER, LABEL, SCORE };

/* A table's columns may share a name. */
static Status column_key(OwnRows *rows, const WrittenCell *cell, Str *key) {
    MapValue *last;
    rows->record += cell->is_first;
    TRY(str_map_add(&rows->last_uses, cell->name, (MapValue){0}, &last));
    last->number = last->number >> 32 == rows->record ? last->number + 1 : rows->record << 32;
    rows->key.length = 0;
    buffer_append_str(&rows->key, cell->name);
    if ((uint32_t)last->number)
        buffer_printf(&rows->key, COLUMN_TAG "%u", (uint32_t)last->number);
    *key = buffer_str(&rows->key);
    return buffer_status(&rows->key);
}

static Status learn_column(void *context, const WrittenCell *cell) {
    OwnRows *rows = context;
    Str key;
    TRY(column_key(rows, cell, &key));
    TRY(interner_add(&rows->columns, key, &(uint32_t){0}));
    if (rows->columns.count > rows->most_columns)
        return FAIL(STATUS_TOO_LARGE, "too_many_fields",
                    "As CSV, these records would take more than %zu columns (max-fields). Ask for JSON.",
                    rows->most_columns);
    return STATUS_OK;
}

RecordWatcher own_rows_learn_columns(OwnRows *rows) {
    return (RecordWatcher){.cell = learn_column, .context = rows};
}

static bool has_column(const OwnRows *rows, const char *name) {
    return interner_find(&rows->columns, str_from(name)) != INTERNER_ABSENT;
}

Status own_rows_name_added(const Run *run, OwnRows *rows) {
    static const char *const usual[] = {[CLUSTER] = "cluster", [LABEL] = "label", [SCORE] = "score"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        Buffer *name = &rows->added[i];
        size_t attempt = 1;
        for (buffer_printf(name, "%s", usual[i]); !name->failed && has_column(rows, name->data); attempt++) {
            name->length = 0;
            buffer_printf(name, attempt == 1 ? "kindred_%s" : "kindred_%s_%zu", usual[i], attempt);
        }
        TRY(buffer_status(name));
        if (attempt > 1)
            run_warn(run, "There is a column `%s` already, so the added one is `%s`.", usual[i], name->data);
    }
    return STATUS_OK;
}

static Status write_cell(void *context, const WrittenCell *cell) {
    OwnRows *rows = context;
    Str key;
    if (cell->is_first && !listing_row(rows->listing, 0))
        return listing_finish(rows->listing);
    TRY(column_key(rows, cell, &key));
    row_cell(rows->listing, key, cell->value, cell->is_number);
    return STATUS_OK;
}

static Status write_assignment(void *context) {
    OwnRows *rows = context;
    size_t member = rows->member++;
    if (member >= rows->members->count)
        return STATUS_OK;
    int32_t cluster = rows->members->assignments.labels[member];
    if (cluster == CLUSTER_NONE)
        return STATUS_OK;
    row_integer(rows->listing, rows->added[CLUSTER].data, cluster);
    row_str(rows->listing, rows->added[LABEL].data, rows->labels[cluster]);
    row_float(rows->listing, rows->added[SCORE].data, rows->members->assignments.scores[member]);
    return STATUS_OK;
}

Status own_rows_write(OwnRows *rows, RequestDocuments sent, const Filter *filter, const Members *members,
                      const Str *labels, Spool *output) {
    TRY(listing_open(LISTING_CSV, SIZE_MAX, NULL, output, &rows->listing));
    for (uint32_t column = 0; column < rows->columns.count; column++)
        row_cell(rows->listing, interner_get(&rows->columns, column), STR(""), false);
    listing_columns(rows->listing,
                    CHOICES(rows->added[CLUSTER].data, rows->added[LABEL].data, rows->added[SCORE].data));
    rows->members = members;
    rows->labels = labels;
    sent.watcher = (RecordWatcher){write_cell, write_assignment, rows};
    TRY(request_documents_watch(&sent, filter));
    if (rows->member != members->count)
        return FAIL(STATUS_CONFLICT, "body_changed", "The file changed while it was being read.");
    return listing_finish(rows->listing);
}

void own_rows_free(OwnRows *rows) {
    interner_free(&rows->columns);
    buffer_free(&rows->key);
    str_map_free(&rows->last_uses);
    for (size_t i = 0; i < COUNT_OF(rows->added); i++)
        buffer_free(&rows->added[i]);
    listing_close(&rows->listing);
}
