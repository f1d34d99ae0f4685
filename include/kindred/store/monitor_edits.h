/* What users have told a monitor: given themes, edits, and the documents that they have placed. */
#pragma once

#include "kindred/store/database.h"

typedef struct {
    int32_t cluster;
    bool listed;            /* it is one of the settings, and was not added by itself */
    int64_t revision;       /* the monitor's, when it last changed */
    const char *definition; /* JSON, without its documents */
} ThemeRecord;

Status monitor_themes_put(Transaction *write, int64_t monitor, const ThemeRecord *theme);

/* With the placements of its examples. */
Status monitor_themes_delete(Transaction *write, int64_t monitor, int32_t cluster);

/* In order of cluster. */
Status monitor_themes_list(Transaction *read, int64_t monitor, Arena *arena, ThemeRecord **themes,
                           size_t *count);

/* The numbers are stored. */
typedef enum { EDIT_MERGE, EDIT_SPLIT, EDIT_MOVE } EditType;

typedef struct {
    EditType type;
    int32_t cluster;                /* merged away, split or moved to; -1 for the unassigned */
    int32_t related, related_count; /* ids in a row: the one merged into, or the new parts */
    size_t count;                   /* documents that changed cluster */
    bool was_muted;                 /* before a merge */
    int64_t job;                    /* of a split */
    int64_t id;                     /* the revision that it made */
    int64_t created_at;
} MonitorEdit;

Status monitor_edits_add(Transaction *write, int64_t monitor, const MonitorEdit *edit);

/* With a move's placements. */
Status monitor_edits_delete(Transaction *write, int64_t monitor, int64_t id);

/* Newest first. */
Status monitor_edits_list(Transaction *read, int64_t monitor, Arena *arena, MonitorEdit **edits,
                          size_t *count);

typedef struct {
    Str document;
    int64_t revision;          /* of the move or the theme */
    int32_t cluster, previous; /* as in a MonitorEntry */
    bool is_example;           /* a given theme names it */
    int64_t overruled_by;      /* the revision of its next placement, or 0 */
} Placement;

/* Passes over a document that this revision has placed already. */
Status monitor_placements_add(Transaction *write, int64_t monitor, const Placement *placement);
Status monitor_placements_forget(Transaction *write, int64_t monitor, Str document);

typedef enum { PLACEMENTS_ALL = 0, PLACEMENTS_EXAMPLES = -1 } PlacementChoice;

/* Oldest first. `which` is a PlacementChoice or a revision. */
Status monitor_placements_list(Transaction *read, int64_t monitor, int64_t which, Arena *arena,
                               Placement **placements, size_t *count);
