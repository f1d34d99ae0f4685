#include "holds.h"

#include "kindred/base/sort.h"
#include "kindred/cluster/steering.h"
#include "kindred/model/given_themes.h"

#include <stdlib.h>

void holds_free(Holds *holds) {
    arena_free(&holds->arena);
    *holds = (Holds){0};
}

Status placements_locate(const Snapshot *at, Arena *arena, const Placement *placements, size_t count,
                         int64_t **sequences) {
    SCOPED(arena_free) Arena scratch = {0};
    StrList ids = {.count = count};
    TRY(ALLOC(&scratch, ids.items, count));
    for (size_t i = 0; i < count; i++)
        ids.items[i] = placements[i].document;
    return documents_locate_all(at, arena, ids, sequences);
}

Status holds_locate(Holds *holds, const Snapshot *at, int64_t monitor) {
    if (holds->known)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Placement *placements;
    int64_t *sequences;
    size_t count, moves = 0;
    holds_free(holds);
    TRY(monitor_placements_list(at->read, monitor, PLACEMENTS_ALL, &scratch, &placements, &count));
    TRY(placements_locate(at, &scratch, placements, count, &sequences));
    TRY(ALLOC(&holds->arena, holds->items, count));
    TRY(ALLOC(&holds->arena, holds->lost, count));
    for (size_t i = count; i-- > 0;) {
        const Placement *placement = &placements[i];
        if (placement->overruled_by)
            continue;
        if (!sequences[i]) {
            TRY(str_copy(&holds->arena, placement->document, &holds->lost[holds->lost_count]));
            holds->lost_count++;
            continue;
        }
        bool teaches = !placement->is_example && moves++ < MOST_TEACHING_MOVES;
        holds->items[holds->count++] =
            (Hold){sequences[i], placement->cluster, teaches, placement->is_example};
    }
    qsort(holds->items, holds->count, sizeof *holds->items, compare_int64);
    holds->known = true;
    return STATUS_OK;
}

Status holds_forget_lost(Holds *holds, Database *database, int64_t monitor) {
    if (!holds->lost_count)
        return STATUS_OK;
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(database, &write));
    for (size_t i = 0; i < holds->lost_count; i++)
        TRY(monitor_placements_forget(write, monitor, holds->lost[i]));
    TRY(transaction_commit(&write));
    holds->lost_count = 0;
    return STATUS_OK;
}

const Hold *holds_find(const Holds *holds, int64_t sequence) {
    return holds->count ? bsearch(&sequence, holds->items, holds->count, sizeof *holds->items, compare_int64)
                        : NULL;
}

void entry_place(MonitorEntry *entry, int32_t cluster) {
    entry->score = entry->cluster == cluster ? entry->score : PLACED_SCORE;
    entry->cluster = cluster;
    entry->steered = true;
}

void holds_apply(const Holds *holds, EntryList entries) {
    for (size_t i = 0; holds->count && i < entries.count; i++) {
        const Hold *hold = holds_find(holds, entries.items[i].sequence);
        if (hold)
            entry_place(&entries.items[i], hold->cluster);
    }
}
