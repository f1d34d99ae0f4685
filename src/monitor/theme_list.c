#include "theme_list.h"

size_t theme_list_find(const ThemeList *list, int32_t cluster) {
    size_t place = 0;
    while (place < list->given.count && list->records[place].cluster != cluster)
        place++;
    return place;
}

static Status read_definition(Arena *arena, const ThemeRecord *record, GivenTheme *theme) {
    SCOPED(json_free) cJSON *object = NULL;
    TRY(json_parse(str_from(record->definition), &object));
    return given_theme_read(arena, object, theme);
}

Status theme_list_load(Transaction *read, int64_t monitor, ThemeChoice choice, Arena *arena,
                       ThemeList *list) {
    Placement *examples;
    Str *ids;
    size_t stored, example_count = 0;
    *list = (ThemeList){0};
    TRY(monitor_themes_list(read, monitor, arena, &list->records, &stored));
    if (stored)
        TRY(monitor_placements_list(read, monitor, PLACEMENTS_EXAMPLES, arena, &examples, &example_count));
    TRY(ALLOC(arena, list->given.themes, stored));
    TRY(ALLOC(arena, ids, example_count));
    for (size_t i = 0; i < stored; i++) {
        ThemeRecord record = list->records[i];
        if (choice == THEMES_LISTED && !record.listed)
            continue;
        list->records[list->given.count] = record;
        GivenTheme *theme = &list->given.themes[list->given.count++];
        TRY(read_definition(arena, &record, theme));
        theme->documents.items = ids;
        for (size_t j = 0; j < example_count; j++)
            if (examples[j].cluster == record.cluster &&
                !(choice == THEMES_IN_FORCE && examples[j].overruled_by))
                ids[theme->documents.count++] = examples[j].document;
        ids += theme->documents.count;
    }
    return STATUS_OK;
}
