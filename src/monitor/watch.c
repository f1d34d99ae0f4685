#include "watch.h"

#include "event_documents.h"
#include "kindred/corpus/filters.h"
#include "kindred/document/time.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WATCHES = 100 };

typedef struct {
    Watch watch; /* first, so that its members' offsets serve */
    const char *within;
} Keys;

static const Option watch_keys[] = {
    {"name", OPTION_TEXT, offsetof(Watch, name)},
    {"text", OPTION_TEXT, offsetof(Watch, text)},
    {"encoder", OPTION_TEXT, offsetof(Watch, encoder)},
    {"min_score", OPTION_NUMBER, offsetof(Watch, min_score), .min = -1, .max = 1},
    {"at_least", OPTION_INTEGER, offsetof(Watch, at_least), "1", .min = 1, .max = MOST_EVENT_DOCUMENTS},
    {"within", OPTION_TEXT, offsetof(Keys, within), "1h"},
    {0},
};

static Status read_search(Arena *arena, const cJSON *filter, Watch *watch) {
    Str text = {0};
    if (filter && !cJSON_IsObject(filter))
        return FAIL_FIELD(STATUS_INVALID, "invalid_filter", "filter",
                          "`filter` must be an object, such as {\"q\": \"smoke OR fire\"}.");
    TRY(error_within(filter_from_json(arena, filter, NULL, &watch->filter), "filter"));
    if (!filter && !watch->text)
        return FAIL_FIELD(
            STATUS_INVALID, "missing_option", "filter",
            "A watch needs a `filter`, such as {\"q\": \"smoke OR fire\"}, or a `text` to search "
            "for by meaning.");
    if (!watch->text && (watch->encoder || !isnan(watch->min_score)))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", watch->encoder ? "encoder" : "min_score",
                          "`encoder` and `min_score` go with `text`.");
    if (filter)
        TRY(json_print(arena, filter, &text));
    watch->filter_json = text.data;
    return STATUS_OK;
}

/* Reads the one after those in the list. */
static Status read_watch(Arena *arena, const cJSON *json, WatchList earlier) {
    Keys keys = {0};
    Watch *watch = &earlier.items[earlier.count];
    TRY(json_read_options(arena, watch_keys, CHOICES("filter"), json, &keys));
    *watch = keys.watch;
    TRY(ALLOC(arena, watch->state, 1));
    if (!watch->name || !*watch->name || strlen(watch->name) > LABEL_BYTES || strstr(watch->name, PACKED_NUL))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "name",
                          "A watch needs a `name` of 1 to %d bytes, for its events to carry.", LABEL_BYTES);
    for (size_t i = 0; i < earlier.count; i++)
        if (strcmp(earlier.items[i].name, watch->name) == 0)
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "name", "Two watches are named `%s`.",
                              watch->name);
    TRY(duration_parse("within", str_from(keys.within), &watch->within));
    return read_search(arena, json_get(json, "filter"), watch);
}

Status watch_error(Status status, size_t place) {
    char field[32];
    snprintf(field, sizeof field, "watches.%zu", place);
    return error_within(status, field);
}

/* Those by words come first, since they are quick. */
static Status form_groups(Arena *arena, WatchList *list) {
    Watch **ordered;
    size_t placed = 0;
    TRY(ALLOC(arena, ordered, list->count));
    TRY(ALLOC(arena, list->groups, list->count));
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].text)
            ordered[placed++] = &list->items[i];
    if (placed)
        list->groups[list->group_count++] = (WatchGroup){ordered, placed};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].text) {
            ordered[placed] = &list->items[i];
            list->groups[list->group_count++] = (WatchGroup){ordered + placed++, 1};
        }
    return STATUS_OK;
}

Status watches_read(Arena *arena, const cJSON *json, WatchList *watches) {
    if (json && (!cJSON_IsArray(json) || cJSON_GetArraySize(json) > MOST_WATCHES))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "watches",
                          "`watches` must be a list of at most %d objects.", MOST_WATCHES);
    TRY(ALLOC(arena, watches->items, (size_t)cJSON_GetArraySize(json)));
    for (const cJSON *item = json ? json->child : NULL; item; item = item->next, watches->count++)
        TRY(watch_error(read_watch(arena, item, *watches), watches->count));
    return form_groups(arena, watches);
}

void watches_echo(cJSON *array, WatchList watches) {
    for (size_t i = 0; i < watches.count; i++) {
        const Watch *watch = &watches.items[i];
        char within[DURATION_TEXT_SIZE];
        cJSON *object = json_add_object(array, NULL);
        json_echo_options(object, watch_keys, &(Keys){*watch, duration_format(watch->within, within).data});
        if (watch->filter_json)
            json_add_raw(object, "filter", str_from(watch->filter_json));
    }
}

static void reset_state(WatchState *state) {
    buffer_free(&state->matches);
    free(state->vector);
    *state = (WatchState){0};
}

void watch_group_reset(WatchGroup *group) {
    for (size_t i = 0; i < group->count; i++)
        reset_state(group->watches[i]->state);
    buffer_free(&group->queue);
    *group = (WatchGroup){group->watches, group->count};
}

void watches_reset(WatchList watches) {
    for (size_t i = 0; i < watches.group_count; i++)
        watch_group_reset(&watches.groups[i]);
}
