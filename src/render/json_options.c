/* Option tables to and from JSON. */
#include "kindred/render/json.h"

static bool is_among(const char *const *keys, const char *key) {
    for (; keys && *keys; keys++)
        if (strcmp(*keys, key) == 0)
            return true;
    return false;
}

/* Finds `key` in the table, or fails naming all the keys that would be right. */
static Status find_option(const Option *table, const char *const *other_keys, const char *key,
                          Option *found) {
    SCOPED(buffer_free) Buffer known = {0};
    for (; table && table->name; table++)
        buffer_append(&known, table, sizeof *table);
    for (; other_keys && *other_keys; other_keys++)
        buffer_append(&known, &(Option){.name = *other_keys}, sizeof(Option));
    buffer_append(&known, &(Option){0}, sizeof(Option));
    TRY(buffer_status(&known));
    const Option *option;
    TRY(options_find(BUFFER_ITEMS(&known, Option), key, &option));
    *found = *option;
    return STATUS_OK;
}

static bool is_plain_string(const cJSON *value) {
    return cJSON_IsString(value) && !strstr(value->valuestring, PACKED_NUL);
}

static Status refuse(Arena *arena, const Option *option, const cJSON *value) {
    Str given;
    TRY(json_print(arena, value, &given));
    return option_refuse(option, given.data);
}

static Status read_list(Arena *arena, const Option *option, const cJSON *value, TextList *list) {
    *list = (TextList){.choice = OPTION_UNSET};
    TRY(ALLOC(arena, list->items, (size_t)cJSON_GetArraySize(value) + 1));
    for (const cJSON *item = value->child; item; item = item->next) {
        if (!is_plain_string(item))
            return refuse(arena, option, value);
        TRY(COPY(arena, list->items[list->count], item->valuestring, strlen(item->valuestring) + 1));
        list->count++;
    }
    return STATUS_OK;
}

static bool has_right_kind(const Option *option, const cJSON *value) {
    switch (option->type) {
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        return cJSON_IsNumber(value) ||
               (is_plain_string(value) && is_among(option->choices, value->valuestring));
    case OPTION_BOOLEAN:
        return cJSON_IsBool(value);
    case OPTION_CHOICE:
    case OPTION_TEXT:
        return is_plain_string(value);
    case OPTION_LIST:
        return cJSON_IsArray(value) ||
               (is_plain_string(value) && is_among(option->choices, value->valuestring));
    case OPTION_RANGE:
        break;
    }
    return cJSON_IsArray(value);
}

Status json_read_option(Arena *arena, const Option *option, const cJSON *value, void *values) {
    if (!has_right_kind(option, value))
        return refuse(arena, option, value);
    if (cJSON_IsString(value))
        return option_parse(arena, option, value->valuestring, values);
    if (option->type == OPTION_LIST)
        return read_list(arena, option, value, option_member(option, values));
    SCOPED(buffer_free) Buffer text = {0};
    TRY(json_write(&text, value));
    size_t bracket = option->type == OPTION_RANGE;
    text.length -= bracket;
    buffer_append(&text, "", 1);
    TRY(buffer_status(&text));
    Status status = option_parse(arena, option, text.data + bracket, values);
    return status == STATUS_INVALID ? refuse(arena, option, value) : status;
}

Status json_read_options(Arena *arena, const Option *table, const char *const *other_keys,
                         const cJSON *object, void *values) {
    TRY(options_reset(arena, table, values));
    if (!object || cJSON_IsNull(object))
        return STATUS_OK;
    if (!cJSON_IsObject(object))
        return FAIL(STATUS_INVALID, "invalid_option", "`%.80s` must be a JSON object.",
                    object->string ? object->string : "the body");
    for (const cJSON *member = object->child; member; member = member->next) {
        if (is_among(other_keys, member->string))
            continue;
        Option option;
        TRY(find_option(table, other_keys, member->string, &option));
        if (!cJSON_IsNull(member))
            TRY(json_read_option(arena, &option, member, values));
    }
    return STATUS_OK;
}

Status json_only_keys(const cJSON *object, const char *const *keys) {
    SCOPED(arena_free) Arena scratch = {0};
    return json_read_options(&scratch, NULL, keys, object, NULL);
}

static void add_list(cJSON *object, const char *key, const Option *option, const TextList *list) {
    if (list->choice != OPTION_UNSET) {
        json_add_text(object, key, option->choices[list->choice]);
        return;
    }
    cJSON *items = json_add_array(object, key);
    for (size_t i = 0; i < list->count; i++)
        json_add_text(items, NULL, list->items[i]);
}

static void add_value(cJSON *object, const char *key, const Option *option, const void *member) {
    switch (option->type) {
    case OPTION_INTEGER:
        if (option->choices && *(const int64_t *)member < 0)
            json_add_text(object, key, option->choices[OPTION_WORD(*(const int64_t *)member)]);
        else
            json_add_integer(object, key, *(const int64_t *)member);
        break;
    case OPTION_NUMBER:
        json_add_number(object, key, *(const double *)member);
        break;
    case OPTION_BOOLEAN:
        json_add_bool(object, key, *(const int *)member);
        break;
    case OPTION_CHOICE:
        json_add_text(object, key, option->choices[*(const int *)member]);
        break;
    case OPTION_TEXT:
        json_add_text(object, key, *(const char *const *)member);
        break;
    case OPTION_LIST:
        add_list(object, key, option, member);
        break;
    case OPTION_RANGE: {
        cJSON *range = json_add_array(object, key);
        for (size_t i = 0; i < 2; i++)
            json_add_integer(range, NULL, ((const int64_t *)member)[i]);
    }
    }
}

void json_echo_options(cJSON *object, const Option *table, const void *values) {
    for (const Option *option = table; option && option->name; option++)
        if (option_is_set(option, values))
            add_value(object, option->name, option, option_member(option, values));
}

static void add_default(cJSON *description, Option option) {
    SCOPED(arena_free) Arena scratch = {0};
    union {
        int64_t range[2];
        TextList list;
    } member = {0};
    option.offset = 0;
    if (!option.fallback)
        json_add_null(description, "default");
    else if (option_parse(&scratch, &option, option.fallback, &member) == STATUS_OK)
        add_value(description, "default", &option, &member);
    else
        json_add(description, "default", NULL);
}

cJSON *json_describe_options(const Option *table) {
    static const char *const types[] = {
        [OPTION_INTEGER] = "integer", [OPTION_NUMBER] = "number", [OPTION_BOOLEAN] = "boolean",
        [OPTION_CHOICE] = "choice",   [OPTION_TEXT] = "text",     [OPTION_LIST] = "list",
        [OPTION_RANGE] = "range",
    };
    cJSON *descriptions = json_array();
    for (const Option *option = table; option && option->name; option++) {
        cJSON *description = json_add_object(descriptions, NULL);
        json_add_text(description, "name", option->name);
        json_add_text(description, "type", types[option->type]);
        add_default(description, *option);
        json_add_text(description, "help", option->help);
        if (option->min < option->max) {
            json_add_number(description, "minimum", option->min);
            json_add_number(description, "maximum", option->max);
        }
        if (option->choices) {
            cJSON *choices = json_add_array(description, "choices");
            for (const char *const *choice = option->choices; *choice; choice++)
                json_add_text(choices, NULL, *choice);
        }
    }
    return descriptions;
}
