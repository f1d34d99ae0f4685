/* Hands a refit the given themes and the moves. */
#include "kindred/model/guide_rows.h"
#include "refit.h"

static void pin(Refit *refit, int32_t id) {
    if (id >= 0)
        refit->pinned[cluster_heir(refit->clusters, id)] = true;
}

Status refit_recall_edits(Refit *refit, Transaction *read) {
    Arena *arena = refit->job->arena;
    const Monitor *monitor = refit->monitor;
    MonitorEdit *edits;
    size_t count;
    TRY(theme_list_load(read, monitor->record.id, THEMES_IN_FORCE, arena, &refit->themes));
    refit->themes.given.closed = monitor->spec.listed.closed;
    refit->themes.given.is_standing = true;
    refit->holds.count = monitor->holds.count;
    TRY(COPY(arena, refit->holds.items, monitor->holds.items, monitor->holds.count));
    for (size_t i = 0; i < refit->holds.count; i++)
        pin(refit, refit->holds.items[i].cluster);
    TRY(monitor_edits_list(read, monitor->record.id, arena, &edits, &count));
    for (const MonitorEdit *edit = edits; edit < edits + count; edit++)
        for (int32_t part = 0; edit->type == EDIT_SPLIT && part <= edit->related_count; part++)
            pin(refit, part ? edit->related + part - 1 : edit->cluster);
    return STATUS_OK;
}

static Status list_moves(const Refit *refit, Steering *steering) {
    const Features *features = &refit->build.training.features;
    TRY(ALLOC(refit->job->arena, steering->moves, features->rows));
    for (size_t row = 0; row < features->rows; row++) {
        const Hold *hold =
            holds_find(&refit->holds, refit->sample.items[features->row_documents[row]].sequence);
        if (hold && !hold->is_example)
            steering->moves[row] =
                (Move){true, hold->teaches, hold->cluster < 0 ? CLUSTER_NONE : refit->numbers[hold->cluster]};
    }
    return STATUS_OK;
}

Status refit_steer(Refit *refit, Steering *steering) {
    Arena *arena = refit->job->arena;
    const Build *build = &refit->build;
    const ThemeList *themes = &refit->themes;
    Run run = run_stage(&refit->job->run, NULL, 0.25, 0.25);
    TRY(guides_make(&run, arena, refit->monitor->service, &themes->given, &build->spec.features.options,
                    &build->training, &steering->guides));
    TRY(ALLOC(arena, steering->revised, themes->given.count));
    for (size_t i = 0; i < themes->given.count; i++)
        steering->revised[i] = themes->records[i].revision > refit->last_revision;
    return list_moves(refit, steering);
}
