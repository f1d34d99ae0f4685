/* A monitor's given themes, as they are stored. */
#pragma once

#include "kindred/model/given_themes.h"
#include "kindred/store/monitor_edits.h"

typedef struct {
    GivenThemes given;
    ThemeRecord *records; /* [given.count] */
} ThemeList;

typedef enum {
    THEMES_ALL,
    THEMES_LISTED,   /* those of the settings */
    THEMES_IN_FORCE, /* all, without the documents that have been moved since */
} ThemeChoice;

Status theme_list_load(Transaction *read, int64_t monitor, ThemeChoice choice, Arena *arena, ThemeList *list);

/* Its place, or the list's count. */
size_t theme_list_find(const ThemeList *list, int32_t cluster);
