#include "follow.h"
#include "assign.h"
#include "basis.h"
#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "registry.h"
#include "spikes.h"
#include "vetting.h"

/* A wall clock moves in steps, so that a reply stays the same between them. A writer's clock may be ahead. */
enum { WALL_STEPS_A_WINDOW = 1000, LEAST_WALL_STEP = 1000, MOST_WALL_STEP = 5000, CLOCK_SKEW = 60000 };

int64_t monitor_clock(const Monitor *monitor) {
    const Series *all = &monitor->ledger.census.all;
    int64_t now = clock_now(), step = monitor->spec.window / WALL_STEPS_A_WINDOW;
    if (!monitor->spec.wall_clock)
        return series_size(all) ? series_frontier(all, monitor->spec.window, now) : TIME_NONE;
    step = step < LEAST_WALL_STEP ? LEAST_WALL_STEP : step < MOST_WALL_STEP ? step : MOST_WALL_STEP;
    size_t written = series_rank(all, now + (CLOCK_SKEW < 10 * step ? CLOCK_SKEW : 10 * step));
    return written && series_at(all, written - 1) > now - now % step ? series_at(all, written - 1)
                                                                     : now - now % step;
}

static Status load_ledger(Monitor *monitor, Ledger *ledger, MonitorProgress *progress, Buffer *clusters) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(monitor->service->database, &read));
    TRY(monitor_records_get_progress(read, monitor->record.id, progress));
    TRY(monitor_clusters_load(read, monitor->record.id, clusters));
    return ledger_load(read, monitor->record.id, BUFFER_ITEMS(clusters, MonitorCluster),
                       BUFFER_COUNT(clusters, MonitorCluster), ledger);
}

static Status start_afresh(const Monitor *monitor) {
    LOG(LOG_WARNING, "monitor_damaged", LOG_TEXT("monitor", monitor->record.name),
        LOG_TEXT("detail", error_last()->detail));
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    TRY(monitor_pages_clear(write, monitor->record.id));
    return transaction_commit(&write);
}

static void count_misfits(Monitor *monitor, EntryList entries) {
    for (size_t i = entries_seek(entries, monitor->record.progress.refit_sequence + 1); i < entries.count;
         i++)
        monitor->misfits += entry_is_misfit(&entries.items[i]);
}

void monitor_note_assigned(Monitor *monitor, EntryList entries) {
    count_misfits(monitor, entries);
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].time < monitor->unscanned)
            monitor->unscanned = entries.items[i].time;
}

/* Works out again what has happened since the last refit. */
static Status recall(Monitor *monitor) {
    const MonitorProgress *progress = &monitor->record.progress;
    SCOPED(model_close) Model last = {0};
    SCOPED(json_free) cJSON *summary = NULL;
    Removal *removals;
    size_t count;
    bool complete;
    TRY(model_open_refit(monitor->service, monitor->record.corpus_id, progress->refit, &last));
    TRY(json_parse(str_from(last.result.summary), &summary));
    monitor->outdated = !basis_holds(summary, monitor);
    TRY(documents_removed_since(last.read, &last.corpus, progress->refit_sequence, &last.arena, &removals,
                                &count, &complete));
    bool deleted = !complete;
    for (size_t i = 0; i < count; i++)
        deleted |= !removals[i].replaced;
    monitor->deleted_at = deleted ? last.corpus.sequence : 0;
    monitor->vetting_due = count || !complete;
    vetting_doubt_all(monitor);
    return STATUS_OK;
}

Status monitor_load(Monitor *monitor) {
    SCOPED(ledger_free) Ledger ledger = {0};
    SCOPED(buffer_free) Buffer clusters = {0};
    MonitorProgress progress = {0};
    Status status = load_ledger(monitor, &ledger, &progress, &clusters);
    if (status == STATUS_DAMAGED) {
        /* The documents are assigned again, to the clusters that there are now. */
        ledger_free(&ledger);
        progress.sequence = 0;
        status = start_afresh(monitor);
    }
    TRY(status);
    monitor_begin_change(monitor);
    ledger_free(&monitor->ledger);
    buffer_free(&monitor->clusters);
    monitor->ledger = ledger;
    monitor->clusters = clusters;
    ledger = (Ledger){0};
    clusters = (Buffer){0};
    monitor->record.progress = progress;
    monitor->broken = false;
    monitor->corpus_seen = CORPUS_UNSEEN;
    monitor->misfits = 0;
    count_misfits(monitor, entries_in(&monitor->ledger.entries));
    return monitor_end_change(monitor);
}

static Status note_arrival(void *entries, const StoredDocument *stored, bool *stop) {
    (void)stop;
    MonitorEntry entry = {stored->sequence, stored->document.timestamp, ENTRY_UNASSIGNED};
    BUFFER_PUSH((Buffer *)entries, MonitorEntry, entry);
    return STATUS_OK;
}

/* Documents are replaced, and outlive `retain`, all the time, so those bring no refit forward. */
static void note_removal(Monitor *monitor, const Corpus *corpus, Removal removal, Buffer *sequences) {
    const MonitorEntry *entry = ledger_find(&monitor->ledger, removal.sequence);
    if (!entry)
        return;
    BUFFER_PUSH(sequences, int64_t, removal.sequence);
    vetting_doubt(monitor, entry->cluster);
    monitor->vetting_due = true;
    monitor->removed_at = corpus->sequence;
    if (!removal.replaced && (!corpus->retain || entry->time > clock_now() - corpus->retain))
        monitor->deleted_at = corpus->sequence;
}

/* For when the log of removals does not reach back far enough. */
static Status find_missing(Monitor *monitor, Model *model, const Run *run, Buffer *sequences) {
    SCOPED(buffer_free) Buffer found = {0};
    TRY(documents_scan(model->read, &model->corpus, &(Scan){.run = run}, note_arrival, &found));
    TRY(buffer_status(&found));
    EntryList present = entries_in(&found), known = entries_in(&monitor->ledger.entries);
    for (size_t i = 0, place = 0; i < known.count; i++) {
        while (place < present.count && present.items[place].sequence < known.items[i].sequence)
            place++;
        if (place == present.count || present.items[place].sequence != known.items[i].sequence)
            note_removal(monitor, &model->corpus, (Removal){.sequence = known.items[i].sequence}, sequences);
    }
    return buffer_status(sequences);
}

static Status find_removals(Monitor *monitor, Model *model, const Run *run, Buffer *sequences) {
    Removal *removals;
    size_t count;
    bool complete;
    TRY(documents_removed_since(model->read, &model->corpus, monitor->record.progress.sequence, &model->arena,
                                &removals, &count, &complete));
    if (!complete && monitor->ledger.entries.length)
        return find_missing(monitor, model, run, sequences);
    for (size_t i = 0; i < count; i++)
        note_removal(monitor, &model->corpus, removals[i], sequences);
    return buffer_status(sequences);
}

static Status count_changes(Monitor *monitor) {
    SCOPED(model_close) Model model = {0};
    SCOPED(buffer_free) Buffer removed = {0};
    SCOPED(buffer_free) Buffer added = {0};
    MonitorProgress *progress = &monitor->record.progress;
    Run run = service_run(monitor->service);
    Scan scan = {&monitor->spec.filter, progress->sequence, true, &run};
    Assigner assigner;
    TRY(model_open_refit(monitor->service, monitor->record.corpus_id, progress->refit, &model));
    if (model.corpus.sequence == progress->sequence)
        return STATUS_OK;
    TRY(find_removals(monitor, &model, &run, &removed));
    TRY(documents_scan(model.read, &model.corpus, &scan, note_arrival, &added));
    TRY(buffer_status(&added));
    EntryList entries = entries_in(&added);
    Status status = assigner_of(&model, &assigner);
    /* They are still counted, and the next refit mends the rest. */
    if (status == STATUS_DAMAGED)
        assigner = (Assigner){0};
    else
        TRY(status);
    TRY(assigner_revise(&run, &assigner, model.read, &model.corpus, false, entries));
    monitor_note_assigned(monitor, entries);

    monitor_begin_change(monitor);
    ledger_remove(&monitor->ledger, monitor_clusters(monitor), BUFFER_ITEMS(&removed, int64_t),
                  BUFFER_COUNT(&removed, int64_t));
    ledger_append(&monitor->ledger, monitor_clusters(monitor), entries);
    progress->sequence = model.corpus.sequence;
    return monitor_end_change(monitor);
}

Status monitor_catch_up(Monitor *monitor) {
    if (monitor->deleted)
        return service_not_found("monitor", str_from(monitor->record.name));
    if (monitor->broken)
        TRY(monitor_load(monitor));
    if (monitor->corpus_seen == CORPUS_UNSEEN)
        TRY(recall(monitor));
    uint64_t version = corpora_version(monitor->service->database, monitor->record.corpus_id).changes;
    if (version != monitor->corpus_seen)
        TRY(count_changes(monitor));
    monitor->corpus_seen = version;
    TRY(vetting_run(monitor));
    if (monitor_clock(monitor) != monitor->as_of) {
        monitor_begin_change(monitor);
        TRY(monitor_end_change(monitor));
    }
    return monitor_scan_for_spikes(monitor, SCAN_WHEN_RESTED);
}
