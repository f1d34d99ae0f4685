#include "catch_up.h"

#include "assign.h"
#include "kindred/document/versions.h"
#include "kindred/features/meaning.h"
#include "label_redaction.h"
#include "watch_events.h"

#include <stdlib.h>

typedef struct {
    Monitor *monitor;
    OpenResult refit; /* the last refit, in the snapshot that is counted */
    Run run;
    Buffer removed; /* int64_t */
    Buffer revised; /* int64_t, ascending: those that no longer have what they were assigned by */
    Buffer retimed; /* MonitorEntry */
    Buffer edited;  /* MonitorEntry: those that keep their cluster, but that a watch must look at again */
    Buffer added;   /* MonitorEntry: all that are to be assigned */
} Changes;

static void changes_free(Changes *changes) {
    result_close(&changes->refit);
    buffer_free(&changes->removed);
    buffer_free(&changes->revised);
    buffer_free(&changes->retimed);
    buffer_free(&changes->edited);
    buffer_free(&changes->added);
}

void monitor_count_misfits(Monitor *monitor, EntryList entries) {
    const MonitorCluster *clusters = monitor_clusters(monitor);
    for (size_t i = entries_seek(entries, monitor->record.progress.refit_sequence + 1); i < entries.count;
         i++) {
        int32_t heir = cluster_heir(clusters, entries.items[i].cluster);
        monitor->misfits += entry_is_misfit(&entries.items[i]) && !entries.items[i].steered;
        monitor->returns += heir >= 0 && clusters[heir].state == CLUSTER_FADED;
    }
}

void monitor_note_assigned(Monitor *monitor, EntryList entries) {
    monitor_count_misfits(monitor, entries);
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].time < monitor->unscanned)
            monitor->unscanned = entries.items[i].time;
}

static Status note_arrival(void *entries, const StoredDocument *stored, UNUSED bool *stop) {
    MonitorEntry entry = {stored->sequence, stored->document.timestamp, ENTRY_UNASSIGNED,
                          .undated = stored->undated};
    BUFFER_PUSH((Buffer *)entries, MonitorEntry, entry);
    return STATUS_OK;
}

/* Documents are replaced, and outlive `retain`, all the time, so those bring no refit forward. */
static void note_removal(Changes *changes, Removal removal) {
    Monitor *monitor = changes->monitor;
    const Corpus *corpus = &changes->refit.at.corpus;
    const MonitorEntry *entry = assignment_index_find(&monitor->assignments, removal.sequence);
    monitor->holds.known &= !holds_find(&monitor->holds, removal.sequence);
    if (!entry)
        return;
    if (!removal.revised)
        BUFFER_PUSH(&changes->removed, int64_t, removal.sequence);
    labels_recheck(monitor, entry->cluster);
    monitor->redaction_due = true;
    monitor->removed_at = corpus->sequence;
    if (!removal.replaced && (!corpus->retain || entry->time > clock_now() - corpus->retain))
        monitor->deleted_at = corpus->sequence;
}

/* For when the log of removals does not reach back far enough. */
static Status find_missing(Changes *changes) {
    SCOPED(buffer_free) Buffer found = {0};
    OpenResult *refit = &changes->refit;
    TRY(documents_scan(refit->at.read, &refit->at.corpus, &(Scan){.run = &changes->run}, note_arrival,
                       &found));
    TRY(buffer_status(&found));
    EntryList present = entries_in(&found), known = entries_in(&changes->monitor->assignments.entries);
    for (size_t i = 0, place = 0; i < known.count; i++) {
        while (place < present.count && present.items[place].sequence < known.items[i].sequence)
            place++;
        if (place == present.count || present.items[place].sequence != known.items[i].sequence)
            note_removal(changes, (Removal){.sequence = known.items[i].sequence});
    }
    return STATUS_OK;
}

static unsigned content_read_by(const Vectorizer *vectorizer) {
    DatasetParts parts = vectorizer ? vectorizer_parts(vectorizer) : (DatasetParts){0};
    return parts.vectors ? CONTENT_VECTOR : parts.counts ? CONTENT_COUNTS : CONTENT_TEXT;
}

static Status find_removals(Changes *changes, unsigned content) {
    OpenResult *refit = &changes->refit;
    Removal *removals;
    size_t count;
    bool complete;
    TRY(documents_removed_since(refit->at.read, &refit->at.corpus, changes->monitor->record.progress.sequence,
                                &refit->at.arena, &removals, &count, &complete));
    for (size_t i = 0; i < count; i++) {
        note_removal(changes, removals[i]);
        if (removals[i].revised & content)
            BUFFER_PUSH(&changes->revised, int64_t, removals[i].sequence);
    }
    if (changes->revised.length)
        qsort(changes->revised.data, BUFFER_COUNT(&changes->revised, int64_t), sizeof(int64_t),
              compare_int64);
    changes->monitor->holds.known &= complete;
    return complete || !changes->monitor->assignments.entries.length ? STATUS_OK : find_missing(changes);
}

/* An edit may change a document's time, or take it into or out of the monitor's filter. */
static Status note_edit(void *context, const StoredDocument *stored, bool *stop) {
    Changes *changes = context;
    const Monitor *monitor = changes->monitor;
    if ((*stop = stored->sequence > monitor->record.progress.sequence))
        return STATUS_OK;
    const MonitorEntry *known = assignment_index_find(&monitor->assignments, stored->sequence);
    SequenceList revised = {BUFFER_ITEMS(&changes->revised, int64_t),
                            BUFFER_COUNT(&changes->revised, int64_t)};
    size_t place = sequence_place(&revised, stored->sequence);
    bool passes;
    TRY(filter_matches(&monitor->spec.filter, &stored->document, &passes));
    if (!passes) {
        note_removal(changes, (Removal){stored->sequence, .replaced = true});
        return STATUS_OK;
    }
    if (!known || (place < revised.count && revised.items[place] == stored->sequence))
        return note_arrival(&changes->added, stored, stop);
    if (known->time != stored->document.timestamp || known->undated != stored->undated) {
        MonitorEntry entry = {known->sequence, stored->document.timestamp,
                              known->cluster,  known->score,
                              stored->undated, known->steered};
        BUFFER_PUSH(&changes->retimed, MonitorEntry, entry);
    }
    return monitor->spec.watches.count ? note_arrival(&changes->edited, stored, stop) : STATUS_OK;
}

static Status find_changes(Changes *changes, const Assigner *assigner) {
    OpenResult *refit = &changes->refit;
    const MonitorProgress *progress = &changes->monitor->record.progress;
    Scan edited = {.date_by_arrival = true,
                   .run = &changes->run,
                   .edited_from = progress->rescan ? 0 : progress->sequence + 1};
    Scan added = {&changes->monitor->spec.filter, progress->sequence, true, &changes->run};
    TRY(find_removals(changes, content_read_by(assigner->vectorizer)));
    if (progress->rescan || refit->at.corpus.edited > progress->sequence)
        TRY(documents_scan(refit->at.read, &refit->at.corpus, &edited, note_edit, changes));
    TRY(documents_scan(refit->at.read, &refit->at.corpus, &added, note_arrival, &changes->added));
    TRY(buffer_status(&changes->removed));
    TRY(buffer_status(&changes->revised));
    TRY(buffer_status(&changes->retimed));
    TRY(buffer_status(&changes->edited));
    return buffer_status(&changes->added);
}

Status monitor_count_changes(Monitor *monitor) {
    SCOPED(changes_free) Changes changes = {monitor, .run = service_run(monitor->service)};
    OpenResult *refit = &changes.refit;
    MonitorProgress *progress = &monitor->record.progress;
    Assigner assigner;
    TRY(monitor_open_refit(monitor, refit));
    if (refit->at.corpus.sequence == progress->sequence && !progress->rescan)
        return holds_locate(&monitor->holds, &refit->at, monitor->record.id);
    Status status = assigner_of(refit, &assigner);
    /* With a damaged refit or without its encoder, new documents are unassigned until the next one. */
    if (status == STATUS_DAMAGED || (status == STATUS_OK && assigner.vectorizer &&
                                     vectorizer_check_encoder(assigner.vectorizer) != STATUS_OK))
        assigner = (Assigner){0};
    else
        TRY(status);
    TRY(find_changes(&changes, &assigner));
    EntryList added = entries_in(&changes.added);
    TRY(assigner_revise(&changes.run, &assigner, &refit->at, false, added));
    TRY(holds_locate(&monitor->holds, &refit->at, monitor->record.id));
    holds_apply(&monitor->holds, added);
    monitor_note_assigned(monitor, added);
    SequenceList removed = {BUFFER_ITEMS(&changes.removed, int64_t), BUFFER_COUNT(&changes.removed, int64_t)};
    if (removed.count)
        qsort(removed.items, removed.count, sizeof *removed.items, compare_int64);

    monitor_begin_change(monitor);
    assignment_index_remove(&monitor->assignments, monitor_clusters(monitor), removed.items, removed.count);
    assignment_index_put(&monitor->assignments, monitor_clusters(monitor), entries_in(&changes.retimed));
    assignment_index_put(&monitor->assignments, monitor_clusters(monitor), added);
    progress->sequence = refit->at.corpus.sequence;
    progress->rescan = false;
    TRY(monitor_end_change(monitor));
    watches_note_changes(monitor, removed, added);
    watches_note_changes(monitor, (SequenceList){0}, entries_in(&changes.edited));
    return STATUS_OK;
}
