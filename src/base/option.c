#include "kindred/base/option.h"

#include "kindred/base/buffer.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static int find_choice(const char *const *choices, const char *text) {
    for (int i = 0; choices && choices[i]; i++)
        if (strcmp(choices[i], text) == 0)
            return i;
    return OPTION_UNSET;
}

Status option_refuse(const Option *option, const char *given) {
    static const char *const kinds[] = {
        [OPTION_INTEGER] = "a whole number",
        [OPTION_NUMBER] = "a number",
        [OPTION_BOOLEAN] = "true or false",
        [OPTION_CHOICE] = "one of",
        [OPTION_TEXT] = "a string",
        [OPTION_LIST] = "a list of strings",
        [OPTION_RANGE] = "two whole numbers, low then high,",
    };
    SCOPED(buffer_free) Buffer wanted = {0};
    buffer_printf(&wanted, "%s", kinds[option->type]);
    if (option->min < option->max)
        buffer_printf(&wanted, " from %.16g to %.16g", option->min, option->max);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        buffer_printf(&wanted, "%s %s",
                      i                               ? ","
                      : option->type != OPTION_CHOICE ? " or one of"
                                                      : "",
                      option->choices[i]);
    TRY(buffer_status(&wanted));
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", option->name, "`%s` must be %s, not `%.80s`.",
                      option->name, wanted.data, given);
}

/* Reads a number within the option's bounds that ends at `stop`. Returns what follows it, or NULL. */
static const char *read_number(const Option *option, const char *text, char stop, double *number) {
    char *end;
    *number = strtod(text, &end);
    bool whole = option->type == OPTION_NUMBER || *number == floor(*number);
    return end > text && *end == stop && whole && *number >= option->min && *number <= option->max ? end + 1
                                                                                                   : NULL;
}

static Status parse_list(Arena *arena, const Option *option, const char *text, TextList *list) {
    *list = (TextList){.choice = find_choice(option->choices, text)};
    if (list->choice != OPTION_UNSET)
        return STATUS_OK;
    char *rest;
    size_t length = strlen(text);
    TRY(COPY(arena, rest, text, length + 1));
    TRY(ALLOC(arena, list->items, length / 2 + 1));
    for (char *item; (item = strtok_r(rest, ",", &rest));)
        list->items[list->count++] = item;
    return STATUS_OK;
}

Status option_parse(Arena *arena, const Option *option, const char *text, void *values) {
    void *member = option_member(option, values);
    double low, high;
    switch (option->type) {
    case OPTION_INTEGER:
        low = OPTION_WORD(find_choice(option->choices, text));
        if (low == OPTION_UNSET && !read_number(option, text, '\0', &low))
            return option_refuse(option, text);
        *(int64_t *)member = (int64_t)low;
        return STATUS_OK;
    case OPTION_NUMBER:
        return read_number(option, text, '\0', member) ? STATUS_OK : option_refuse(option, text);
    case OPTION_BOOLEAN:
    case OPTION_CHOICE:
        *(int *)member = find_choice(option->choices ? option->choices : CHOICES("false", "true"), text);
        return *(int *)member != OPTION_UNSET ? STATUS_OK : option_refuse(option, text);
    case OPTION_TEXT:
        return COPY(arena, *(const char **)member, text, strlen(text) + 1);
    case OPTION_LIST:
        return parse_list(arena, option, text, member);
    case OPTION_RANGE:
        break;
    }
    const char *second = read_number(option, text, ',', &low);
    if (!second || !read_number(option, second, '\0', &high) || low > high)
        return option_refuse(option, text);
    memcpy(member, (int64_t[]){(int64_t)low, (int64_t)high}, 2 * sizeof(int64_t));
    return STATUS_OK;
}

static void unset(const Option *option, void *member) {
    switch (option->type) {
    case OPTION_INTEGER:
        *(int64_t *)member = OPTION_UNSET;
        break;
    case OPTION_NUMBER:
        *(double *)member = NAN;
        break;
    case OPTION_BOOLEAN:
    case OPTION_CHOICE:
        *(int *)member = OPTION_UNSET;
        break;
    case OPTION_TEXT:
        *(const char **)member = NULL;
        break;
    case OPTION_LIST:
        *(TextList *)member = (TextList){.choice = OPTION_UNSET};
        break;
    case OPTION_RANGE:
        memcpy(member, (int64_t[]){OPTION_UNSET, OPTION_UNSET}, 2 * sizeof(int64_t));
        break;
    }
}

bool option_is_set(const Option *option, const void *values) {
    const void *member = option_member(option, values);
    switch (option->type) {
    case OPTION_INTEGER:
    case OPTION_RANGE:
        return *(const int64_t *)member != OPTION_UNSET;
    case OPTION_NUMBER:
        return !isnan(*(const double *)member);
    case OPTION_BOOLEAN:
    case OPTION_CHOICE:
        return *(const int *)member != OPTION_UNSET;
    case OPTION_TEXT:
        return *(const char *const *)member != NULL;
    case OPTION_LIST:
        break;
    }
    const TextList *list = member;
    return list->items || list->choice != OPTION_UNSET;
}

Status options_reset(Arena *arena, const Option *table, void *values) {
    for (const Option *option = table; option && option->name; option++) {
        unset(option, option_member(option, values));
        if (option->fallback)
            TRY(option_parse(arena, option, option->fallback, values));
    }
    return STATUS_OK;
}

void options_append(Option *table, size_t capacity, const Option *more) {
    for (size_t row = 0; more->name; row++) {
        assert(row + 1 < capacity);
        if (!table[row].name)
            table[row] = *more++;
    }
}

Status options_find(const Option *table, const char *name, const Option **found) {
    for (*found = table; *found && (*found)->name; ++*found)
        if (strcmp((*found)->name, name) == 0)
            return STATUS_OK;
    SCOPED(buffer_free) Buffer known = {0};
    for (const Option *option = table; option && option->name; option++)
        buffer_printf(&known, "%s%s", option == table ? "Choose from: " : ", ", option->name);
    TRY(buffer_status(&known));
    return FAIL_FIELD(STATUS_INVALID, "unknown_option", name, "There is no option `%.80s` here. %s.", name,
                      known.data ? known.data : "None are taken");
}
