#include "outline.h"

#include "../values/prose.h"
#include "records.h"

enum { MOST_LISTS = 4096, ENOUGH_RECORDS = 1000 };

/* How many of a list's records have something, however often each has it. */
typedef struct {
    size_t count, last;
} Tally;

typedef struct {
    uint32_t outer;
    size_t records, strings, words;
    Tally with_text, with_prose, with_own_text;
} List;

static void tally(Tally *tally, const List *list, bool has_it) {
    tally->count += has_it && tally->last != list->records;
    tally->last = has_it ? list->records : tally->last;
}

static List *list_at(const Outline *outline, uint32_t number) {
    return &BUFFER_ITEMS(&outline->lists, List)[number];
}

Status outline_key(Outline *outline, Str key) {
    Buffer *path = &outline->path;
    path->length = outline->open[outline->depth - 1].path_length;
    if (path->length)
        buffer_append(path, ".", 1);
    buffer_append_str(path, key);
    TRY(buffer_status(path));
    outline->key = key.length ? (Str){path->data + path->length - key.length, key.length} : STR("");
    return path->length > outline->ingest->request.limits.document_bytes ? record_too_large(outline->ingest)
                                                                         : STATUS_OK;
}

/* Leaves `*number` as it is if the list is one too many. */
static Status find_list(Outline *outline, uint32_t *number) {
    List added = {.outer = *number};
    if (outline->paths.count == MOST_LISTS || outline->path.length > NAME_LIMIT)
        return STATUS_OK;
    TRY(interner_add(&outline->paths, outline->path.length ? buffer_str(&outline->path) : STR(""), number));
    if (*number == BUFFER_COUNT(&outline->lists, List))
        buffer_append(&outline->lists, &added, sizeof added);
    return buffer_status(&outline->lists);
}

static bool is_named_for_text(const Outline *outline) {
    const Ingest *ingest = outline->ingest;
    Str option = str_from(role_option(ingest, ROLE_TEXT)), key = outline->key;
    return option.data ? key.length && memmem(option.data, option.length, key.data, key.length)
                       : name_meaning(key).role == ROLE_TEXT;
}

static void weigh_string(const Outline *outline, List *list, Str text) {
    Wording wording = wording_of(text);
    bool is_named = is_named_for_text(outline),
         is_own = is_named && text_makes_a_document(outline->key, text);
    bool is_prose = wording.is_sentence && (is_named ? is_own : !name_suggests(outline->key, SUGGESTS_LABEL));
    bool is_text = is_prose || (is_named && wording.words) ||
                   (wording.is_phrase && name_suggests(outline->key, SUGGESTS_TEXT));
    tally(&list->with_own_text, list, is_own);
    tally(&list->with_prose, list, is_prose || is_own);
    tally(&list->with_text, list, is_text);
    list->words += is_text ? wording.words * (is_named ? 4 : 1) : 0;
}

static bool is_remembered(const Outline *outline, Str path) {
    const ColumnChoice *choice = &outline->ingest->request.schema->choices[CHOICE_RECORDS];
    return choice->source && str_equal(path, str_from(choice->name));
}

/* A list is judged by its first records. In one, an array under `text` is a text in pieces. */
static Status weigh_value(Outline *outline, NodeKind kind, Str text, bool is_element, uint32_t *number,
                          bool *is_list) {
    if (!outline->depth)
        TRY(find_list(outline, number));
    List *list = list_at(outline, *number);
    if (is_element && kind != NODE_ARRAY && list->records <= ENOUGH_RECORDS) {
        list->records++;
        list->strings += kind != NODE_OBJECT;
        bool is_sure = !*number || (2 * list->with_own_text.count > list->records &&
                                    !outline->ingest->request.schema->choices[CHOICE_RECORDS].source);
        outline->is_complete |= list->records > ENOUGH_RECORDS && is_sure;
    }
    if (kind == NODE_STRING && list->records <= ENOUGH_RECORDS)
        weigh_string(outline, list, text);
    if (kind != NODE_ARRAY || is_element)
        return STATUS_OK;
    uint32_t outer = *number;
    outline->is_complete |= is_remembered(outline, buffer_str(&outline->path));
    if (!str_equal(outline->key, STR("text")) || !outer)
        TRY(find_list(outline, number));
    *is_list = *number != outer;
    return STATUS_OK;
}

Status outline_value(Outline *outline, NodeKind kind, Str text) {
    size_t depth = outline->depth;
    bool is_element = !depth || outline->open[depth - 1].is_list, is_list = kind == NODE_ARRAY;
    uint32_t list = depth ? outline->open[depth - 1].list : 0;
    if (is_element) {
        outline->path.length = depth ? outline->open[depth - 1].path_length : 0;
        outline->key = STR("");
    }
    if (!outline->wanted.data) {
        TRY(weigh_value(outline, kind, text, is_element, &list, &is_list));
    } else if (is_list && str_equal(buffer_str(&outline->path), outline->wanted)) {
        outline->wanted_depth = depth + 1;
        outline->met_wanted = true;
        /* The messages of several chats may each be numbered from 1. */
        for (size_t i = 0; i < depth; i++)
            outline->ingest->has_several_lists |= outline->open[i].is_list;
    }
    if (kind >= NODE_ARRAY) {
        outline->open[depth].path_length = outline->path.length;
        outline->open[depth].list = list;
        outline->open[outline->depth++].is_list = is_list;
    }
    return STATUS_OK;
}

void outline_close(Outline *outline) {
    outline->depth--;
    outline->wanted_depth = 0;
}

/* Records with texts of their own are the documents, whatever lists they hold. A list of bare strings counts
 * only as the one list of a single object. */
static size_t weight_of(const Outline *outline, uint32_t number) {
    const List *list = list_at(outline, number);
    Str path = interner_get(&outline->paths, number);
    if (is_remembered(outline, path))
        return SIZE_MAX;
    if (4 * list->with_text.count < list->records ||
        schema_find(outline->ingest->request.schema, path) != INTERNER_ABSENT ||
        (list->strings && (list->outer || list_at(outline, 0)->records > 1)))
        return 0;
    for (const List *outer = list; outer != list_at(outline, 0);) {
        outer = list_at(outline, outer->outer);
        if (2 * (outer->records > 1 ? outer->with_prose : outer->with_own_text).count > outer->records)
            return 0;
    }
    return list->words;
}

Status outline_choose(Outline *outline) {
    Ingest *ingest = outline->ingest;
    uint32_t best = 0;
    size_t highest = 0;
    for (uint32_t number = 1; number < BUFFER_COUNT(&outline->lists, List); number++) {
        size_t weight = weight_of(outline, number);
        best = weight > highest ? number : best;
        highest = weight > highest ? weight : highest;
    }
    if (!best)
        return STATUS_OK;
    SCOPED(buffer_free) Buffer rivals = {0};
    for (uint32_t number = 1; highest < SIZE_MAX && number < BUFFER_COUNT(&outline->lists, List); number++)
        if (number != best && weight_of(outline, number))
            rivals_add(&rivals, interner_get(&outline->paths, number));
    Str path = interner_get(&outline->paths, best);
    TRY(rivals_warn(ingest, CHOICE_RECORDS, path, &rivals));
    return choice_set(ingest, CHOICE_RECORDS, path, CHOICE_GUESSED);
}

void outline_free(Outline *outline) {
    buffer_free(&outline->path);
    interner_free(&outline->paths);
    buffer_free(&outline->lists);
}
