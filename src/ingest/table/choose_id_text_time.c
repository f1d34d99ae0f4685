/* Which columns are the id, the text and the time: those that roles_choose() left to it go by name. */
#include "table.h"

#include <stdlib.h>

static TableColumn *find_column(const Table *table, Str wanted) {
    TableColumn *found = NULL;
    EACH_COLUMN(column, table) {
        if (!column->spread &&
            (str_equal(column->name, wanted) ||
             (!found && (str_equal(input_field(table->ingest, column->field_id)->name, wanted) ||
                         names_alike(column->name, wanted)))))
            found = column;
    }
    return found;
}

static Status take_text_names(Table *table) {
    Ingest *ingest = table->ingest;
    for (TextName *text = ingest->text_names; text < ingest->text_names + ingest->text_name_count; text++) {
        TableColumn *column = find_column(table, text->name);
        text->found = column;
        if (column && column->meaning.role != ROLE_TEXT) {
            column->meaning = (NameMeaning){ROLE_TEXT, 0};
            table->texts[table->text_count++] = column;
        }
    }
    table->joined_texts = table->text_count;
    table->roles[ROLE_TEXT] = table->texts[0];
    return table->text_count ? role_report(ingest, ROLE_TEXT, str_from(role_option(ingest, ROLE_TEXT)))
                             : STATUS_OK;
}

/* A column that was chosen has the role, and no other column has. A guessed date may still take a time of
 * day. */
static Status take_option(Table *table, Role role) {
    Str wanted = str_from(role_option(table->ingest, role));
    if (!wanted.data)
        return STATUS_OK;
    EACH_COLUMN(column, table) {
        if (column->meaning.role == role &&
            (role != ROLE_TIME || table->ingest->choices[role].source == CHOICE_GIVEN))
            column->meaning.role = ROLE_NONE;
    }
    TableColumn *named = role_is_off(table->ingest, role) ? NULL : find_column(table, wanted);
    if (!named)
        return role == ROLE_TEXT && table->ingest->text_names ? take_text_names(table) : STATUS_OK;
    /* A name that was shortened is remembered as later samples will have it. */
    if (named->name.length > NAME_LIMIT)
        table->ingest->choices[role].name = input_field(table->ingest, named->field_id)->name.data;
    table->roles[role] = named;
    named->meaning = (NameMeaning){role, 0};
    named->holds_ids |= role == ROLE_ID && !table->is_download;
    return role_report(table->ingest, role, named->name);
}

Status roles_take_options(Table *table) {
    TRY(ALLOC(&table->ingest->scratch, table->texts, table->width));
    for (Role role = 0; role < ROLE_COUNT; role++)
        TRY(take_option(table, role));
    return roles_check(table->ingest);
}

static bool holds_spreadsheet_days(const TableColumn *column) {
    return column->present && column->spreadsheet_days == column->present &&
           !names_alike(column->name, STR("time"));
}

static bool is_corpus_field(const Table *table, const TableColumn *column) {
    return input_field(table->ingest, column->field_id)->in_schema;
}

/* `Post id` is the id beside `Post text`, and never beside `Comment`. Otherwise it must not repeat. */
static bool is_own_id(const Table *table, const TableColumn *column) {
    const TableColumn *text = table->roles[ROLE_TEXT];
    if (!text || is_corpus_field(table, column))
        return false;
    const SampledColumn *sampled = sample_find(&table->sample, column->name);
    return name_is_id_of(column->name, text->name) ||
           (sampled && !sampled->repeats &&
            (table->shape->last_header_line || !name_is_id_of(STR("comment id"), text->name)));
}

/* A name alone is not enough: a `date` of month names, or a `comment` that counts comments, is a field. */
static bool suits_role(const Table *table, const TableColumn *column) {
    bool is_ours = column->meaning.rank <= 1;
    if (column->meaning.role == ROLE_TEXT)
        return is_ours || column->styles[NOT_A_NUMBER] > column->booleans;
    if (column->meaning.role == ROLE_ID)
        return is_ours ||
               (column->present && (column->meaning.hint != HINT_PARENT_ID || is_own_id(table, column)));
    return holds_spreadsheet_days(column) || (column->times && 2 * column->times >= column->present) ||
           (is_ours && (column->times || !column->present));
}

/* The suitable column with the surest name. */
static TableColumn *best_for(const Table *table, Role role) {
    TableColumn *best = NULL;
    EACH_COLUMN(column, table) {
        if (column->meaning.role != role || !suits_role(table, column))
            continue;
        best = best && best->meaning.rank <= column->meaning.rank ? best : column;
    }
    return best;
}

static TableColumn *with_hint(const Table *table, Hint hint) {
    EACH_COLUMN(column, table) {
        if (column->meaning.hint == hint)
            return column;
    }
    return NULL;
}

static TableColumn *words_with_hint(const Table *table, Hint hint) {
    TableColumn *column = with_hint(table, hint);
    return column && column->styles[NOT_A_NUMBER] > column->booleans ? column : NULL;
}

static int compare_ranks(const void *a, const void *b) {
    const TableColumn *first = *(TableColumn *const *)a, *second = *(TableColumn *const *)b;
    int order = first->meaning.rank - second->meaning.rank;
    return order ? order : (first > second) - (first < second);
}

static Status find_texts(Table *table) {
    TableColumn **texts = table->texts, *title = words_with_hint(table, HINT_TITLE);
    TableColumn *headline = words_with_hint(table, HINT_HEADLINE), *text = best_for(table, ROLE_TEXT);
    TableColumn *body = text ? text : with_hint(table, HINT_BODY);
    bool titled = title && body && body->meaning.hint == HINT_BODY && (text || !body->present);
    if (!(table->roles[ROLE_TEXT] = text = titled ? body : text))
        return STATUS_OK;
    if (titled)
        texts[table->text_count++] = title;
    texts[table->text_count++] = text;
    table->joined_texts = table->text_count;
    EACH_COLUMN(column, table) {
        if (column != text && column->meaning.role == ROLE_TEXT && suits_role(table, column))
            texts[table->text_count++] = column;
    }
    qsort(texts + table->joined_texts, table->text_count - table->joined_texts, sizeof(TableColumn *),
          compare_ranks);
    if (headline && headline != text)
        texts[table->text_count++] = headline;
    if (title && !titled && title != text)
        texts[table->text_count++] = title;
    return titled ? text_report_pair(table->ingest, title->name, text->name) : STATUS_OK;
}

static Status settle_text(Table *table) {
    if (!role_option(table->ingest, ROLE_TEXT))
        return find_texts(table);
    for (size_t i = 0; i < table->text_count; i++)
        table->texts[i]->is_field = false;
    if (table->roles[ROLE_TEXT] && !table->text_count) {
        table->texts[0] = table->roles[ROLE_TEXT];
        table->text_count = table->joined_texts = 1;
    }
    return STATUS_OK;
}

/* An export of several sources may have ids for only some, or for none of these rows. Our own `id`, left
 * empty throughout, asks for new ones. */
static Status settle_id(Table *table) {
    TableColumn **ids = &table->roles[ROLE_ID];
    *ids = *ids ? *ids : best_for(table, ROLE_ID);
    EACH_COLUMN(column, table) {
        if (!*ids && column->meaning.role == ROLE_ID && !column->meaning.hint && table->roles[ROLE_TEXT])
            *ids = column;
    }
    table->fills_ids = *ids && !table->is_download && ((*ids)->present || (*ids)->meaning.rank > 1);
    table->link = with_hint(table, HINT_LINK);
    Ingest *ingest = table->ingest;
    if (!*ids || role_option(ingest, ROLE_ID) || table->is_download)
        return STATUS_OK;
    ingest->id_is_doubtful = is_corpus_field(table, *ids);
    const TableColumn *text = table->roles[ROLE_TEXT];
    bool is_guess =
        text && (*ids)->meaning.hint == HINT_PARENT_ID && !name_is_id_of((*ids)->name, text->name);
    return is_guess ? choice_set(ingest, ROLE_ID, (*ids)->name, CHOICE_GUESSED) : STATUS_OK;
}

static Status settle_time(Table *table) {
    Ingest *ingest = table->ingest;
    if (!table->roles[ROLE_TIME])
        table->roles[ROLE_TIME] = best_for(table, ROLE_TIME);
    const TableColumn *time = table->roles[ROLE_TIME];
    EACH_COLUMN(column, table) {
        if (column->meaning.role != ROLE_TIME || column == time || !column->present)
            continue;
        if (time && column->clocks == column->present)
            table->clock = column;
        else if (!time && (column->times || column->meaning.rank <= 1))
            input_field(ingest, column->field_id)->resembles_time = true;
    }
    if (!time)
        return STATUS_OK;
    table->zone = with_hint(table, HINT_ZONE);
    ingest->read_spreadsheet_days = holds_spreadsheet_days(time);
    if (ingest->read_spreadsheet_days && ingest->request.options->epoch == OPTION_UNSET)
        ingest_warn(ingest,
                    "The numbers in `%s` were read as a spreadsheet's days since 1900. If they are not, "
                    "say `epoch=seconds` or `time_field=none`.",
                    time->name.data);
    return dates_settle(ingest, &time->dates, time->name);
}

Status roles_settle(Table *table) {
    TRY(settle_text(table));
    TRY(settle_id(table));
    TRY(settle_time(table));
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (!table->roles[role])
            continue;
        table->roles[role]->is_field = false;
        TRY(role_report(table->ingest, role, table->roles[role]->name));
    }
    return STATUS_OK;
}
