#include "kindred/model/given_themes.h"

#include "kindred/store/monitors.h"

#include <ctype.h>

#define REFUSE(code, ...) FAIL_FIELD(STATUS_INVALID, code, "themes", __VA_ARGS__)

static Str trimmed(Str text) {
    while (text.length && isspace((unsigned char)text.data[0]))
        text = (Str){text.data + 1, text.length - 1};
    while (text.length && isspace((unsigned char)text.data[text.length - 1]))
        text.length--;
    return text;
}

/* An id may be written as a number, as in an upload. */
static Status read_list(Arena *arena, const cJSON *object, const char *key, size_t most_bytes, Str label,
                        StrList *list) {
    const cJSON *items = json_get(object, key);
    bool are_ids = strcmp(key, "documents") == 0;
    if (!items)
        return STATUS_OK;
    if (!cJSON_IsArray(items))
        return REFUSE("invalid_option", "The `%s` of the theme `%.*s` must be a list.", key, STR_ARG(label));
    TRY(ALLOC(arena, list->items, (size_t)cJSON_GetArraySize(items)));
    for (const cJSON *item = items->child; item; item = item->next) {
        Str *text = &list->items[list->count++];
        if (cJSON_IsString(item) || (are_ids && cJSON_IsNumber(item)))
            TRY(json_scalar_text(arena, item, text));
        if (!(are_ids ? *text : trimmed(*text)).length || text->length > most_bytes)
            return REFUSE(
                "invalid_option",
                "Item %zu in the `%s` of the theme `%.*s` must be a string of 1 to %zu bytes, and not "
                "blank.",
                list->count, key, STR_ARG(label), most_bytes);
    }
    return STATUS_OK;
}

Status given_theme_read(Arena *arena, const cJSON *object, GivenTheme *theme) {
    const cJSON *label = cJSON_IsObject(object) ? json_get(object, "label") : NULL;
    *theme = (GivenTheme){0};
    if (label && cJSON_IsString(label))
        TRY(json_unpack(arena, label->valuestring, &theme->label));
    if (!trimmed(theme->label).length || theme->label.length > LABEL_BYTES) {
        Str written;
        TRY(json_print(arena, object, &written));
        return REFUSE(
            "invalid_option",
            "A theme is an object with a `label` of 1 to %d bytes, such as {\"label\": \"delays\"}, "
            "not `%.*s`.",
            LABEL_BYTES, STR_ARG(written));
    }
    TRY(error_within(json_only_keys(object, CHOICES("label", "examples", "documents", "keywords")),
                     "themes"));
    TRY(read_list(arena, object, "examples", MOST_EXAMPLE_BYTES, theme->label, &theme->examples));
    TRY(read_list(arena, object, "documents", MOST_EXAMPLE_BYTES, theme->label, &theme->documents));
    return read_list(arena, object, "keywords", LABEL_BYTES, theme->label, &theme->keywords);
}

/* Texts that differ only in case or in surrounding space have the same key. */
static Status make_key(const char *what, Str item, Buffer *key) {
    bool is_id = strcmp(what, "document") == 0;
    key->length = 0;
    buffer_printf(key, "%s ", what);
    buffer_append_str(key, is_id ? item : trimmed(item));
    TRY(buffer_status(key));
    for (size_t i = 0; !is_id && i < key->length; i++)
        key->data[i] = (char)tolower((unsigned char)key->data[i]);
    return STATUS_OK;
}

Status given_themes_note_example(StrMap *taken, Str text, bool *is_new) {
    SCOPED(buffer_free) Buffer key = {0};
    MapValue *uses;
    TRY(make_key("example", text, &key));
    TRY(str_map_add(taken, buffer_str(&key), (MapValue){0}, &uses));
    *is_new = !uses->number++ && trimmed(text).length;
    return STATUS_OK;
}

/* Notes that the items are the theme's, and fails if one is another's. */
static Status claim(StrMap *owners, const GivenThemes *given, size_t theme, const char *what, StrList list) {
    SCOPED(buffer_free) Buffer key = {0};
    for (const Str *item = list.items; item && item < list.items + list.count; item++) {
        MapValue *owner;
        TRY(make_key(what, *item, &key));
        TRY(str_map_add(owners, buffer_str(&key), (MapValue){theme}, &owner));
        if (owner->number != theme)
            return REFUSE("conflicting_themes",
                          "The themes `%.*s` and `%.*s` both have the %s `%.*s`. Give it to only one.",
                          STR_ARG(given->themes[owner->number].label), STR_ARG(given->themes[theme].label),
                          what, STR_ARG(*item));
    }
    return STATUS_OK;
}

static Status check_count(size_t count) {
    return count <= MOST_GIVEN_THEMES
               ? STATUS_OK
               : REFUSE("invalid_option", "There are %zu `themes`, and the most is %d.", count,
                        MOST_GIVEN_THEMES);
}

Status given_themes_check(const GivenThemes *given) {
    SCOPED(str_map_free) StrMap owners = {0};
    TRY(check_count(given->count));
    for (size_t i = 0, guides = 0; i < given->count; i++) {
        GivenTheme *theme = &given->themes[i];
        guides += theme->examples.count + theme->documents.count + theme->keywords.count;
        if (guides > MOST_GUIDES)
            return REFUSE("invalid_option",
                          "The themes may have %d examples, documents and keywords in all, and pass that at "
                          "`%.*s`. A few dozen for each are plenty.",
                          MOST_GUIDES, STR_ARG(theme->label));
        TRY(claim(&owners, given, i, "label", (StrList){&theme->label, 1}));
        TRY(claim(&owners, given, i, "example", theme->examples));
        TRY(claim(&owners, given, i, "document", theme->documents));
        TRY(claim(&owners, given, i, "keyword", theme->keywords));
    }
    return STATUS_OK;
}

Status given_themes_read_closed(Arena *arena, const cJSON *params, bool *closed) {
    const cJSON *discover = json_get(params, "discover");
    int discovers = true;
    if (discover)
        TRY(json_read_option(arena, &(Option){"discover", OPTION_BOOLEAN}, discover, &discovers));
    *closed = !discovers;
    return STATUS_OK;
}

Status given_themes_read(Arena *arena, const cJSON *params, GivenThemes *given) {
    const cJSON *list = json_get(params, "themes");
    *given = (GivenThemes){0};
    TRY(given_themes_read_closed(arena, params, &given->closed));
    if (list && !cJSON_IsArray(list))
        return REFUSE("invalid_option", "`themes` must be a list, such as [{\"label\": \"delays\"}].");
    size_t count = (size_t)cJSON_GetArraySize(list);
    if (!list || !count)
        return !given->closed
                   ? STATUS_OK
                   : REFUSE("invalid_option", "With `discover` false, `themes` must list at least one.");
    TRY(check_count(count));
    TRY(ALLOC(arena, given->themes, count));
    for (const cJSON *item = list->child; item; item = item->next)
        TRY(given_theme_read(arena, item, &given->themes[given->count++]));
    return given_themes_check(given);
}

static void echo_list(cJSON *object, const char *key, StrList list) {
    cJSON *items = list.count ? json_add_array(object, key) : NULL;
    for (size_t i = 0; i < list.count; i++)
        json_add_str(items, NULL, list.items[i]);
}

void given_theme_echo(cJSON *object, const GivenTheme *theme) {
    json_add_str(object, "label", theme->label);
    echo_list(object, "examples", theme->examples);
    echo_list(object, "documents", theme->documents);
    echo_list(object, "keywords", theme->keywords);
}

void given_themes_echo(cJSON *params, const GivenThemes *given) {
    if (!given->count && !given->closed)
        return;
    cJSON *list = given->count ? json_add_array(params, "themes") : NULL;
    for (size_t i = 0; i < given->count; i++)
        given_theme_echo(json_add_object(list, NULL), &given->themes[i]);
    json_add_bool(params, "discover", !given->closed);
}

Status given_theme_refuse_document(const GivenTheme *theme, Str id) {
    return FAIL_FIELD(STATUS_INVALID, "unknown_document", "params.themes",
                      "The theme `%.*s` names the document `%.*s`, which is not among those to be clustered.",
                      STR_ARG(theme->label), STR_ARG(id));
}

Status documents_locate_all(const Snapshot *at, Arena *arena, StrList ids, int64_t **sequences) {
    int64_t *times;
    TRY(ALLOC(arena, *sequences, ids.count));
    TRY(ALLOC(arena, times, ids.count));
    return documents_locate(at->read, &at->corpus, ids.items, ids.count, *sequences, times);
}

Status given_themes_find_documents(const Snapshot *at, const GivenThemes *given) {
    SCOPED(arena_free) Arena scratch = {0};
    for (size_t theme = 0; theme < given->count; theme++) {
        StrList ids = given->themes[theme].documents;
        int64_t *sequences;
        TRY(documents_locate_all(at, &scratch, ids, &sequences));
        for (size_t i = 0; i < ids.count; i++)
            if (!sequences[i])
                return given_theme_refuse_document(&given->themes[theme], ids.items[i]);
    }
    return STATUS_OK;
}

Status given_themes_redact(const Snapshot *at, const cJSON *resource) {
    SCOPED(arena_free) Arena scratch = {0};
    const cJSON *themes = json_get(json_get(json_get(resource, "spec"), "params"), "themes");
    for (const cJSON *object = themes ? themes->child : NULL; object; object = object->next) {
        cJSON *documents = cJSON_GetObjectItemCaseSensitive(object, "documents");
        StrList ids = {0};
        int64_t *sequences;
        TRY(read_list(&scratch, object, "documents", MOST_EXAMPLE_BYTES, (Str){0}, &ids));
        TRY(documents_locate_all(at, &scratch, ids, &sequences));
        for (size_t i = ids.count; i-- > 0;)
            if (!sequences[i])
                cJSON_DeleteItemFromArray(documents, (int)i);
    }
    return STATUS_OK;
}

/* Labels are often codes, such as "lost_bag". */
static Status spell_label(Arena *arena, Str label, Str *text) {
    char *letters;
    TRY(COPY(arena, letters, label.data, label.length));
    for (char *gap = letters; (gap = memchr(gap, '_', label.length - (size_t)(gap - letters)));)
        *gap = ' ';
    *text = (Str){letters, label.length};
    return STATUS_OK;
}

Status given_themes_texts(Arena *arena, const GivenThemes *given, StrList *texts) {
    size_t count = given->count;
    for (size_t i = 0; i < given->count; i++)
        count += given->themes[i].keywords.count + given->themes[i].examples.count;
    *texts = (StrList){0};
    TRY(ALLOC(arena, texts->items, count));
    for (size_t number = 0; number < given->count; number++) {
        const GivenTheme *theme = &given->themes[number];
        TRY(spell_label(arena, theme->label, &texts->items[texts->count++]));
        for (size_t i = 0; i < theme->keywords.count; i++)
            texts->items[texts->count++] = theme->keywords.items[i];
        for (size_t i = 0; i < theme->examples.count; i++)
            texts->items[texts->count++] = theme->examples.items[i];
    }
    return STATUS_OK;
}
