#include "catch_up.h"
#include "kindred/base/log.h"
#include "label_redaction.h"
#include "refit/refit_inputs.h"
#include "spike_events.h"
#include "watch_events.h"

static Status load_assignments(Monitor *monitor, AssignmentIndex *assignments, MonitorProgress *progress,
                               Buffer *clusters) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(monitor->service->database, &read));
    TRY(monitor_records_get_progress(read, monitor->record.id, progress));
    TRY(monitor_clusters_load(read, monitor->record.id, clusters));
    return assignment_index_load(read, monitor->record.id, BUFFER_ITEMS(clusters, MonitorCluster),
                                 BUFFER_COUNT(clusters, MonitorCluster), assignments);
}

static Status start_afresh(const Monitor *monitor) {
    LOG(LOG_WARNING, "monitor_damaged", LOG_TEXT("monitor", monitor->record.name),
        LOG_TEXT("detail", error_last()->detail));
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    TRY(monitor_pages_clear(write, monitor->record.id));
    return transaction_commit(&write);
}

/* After loading: finds whether settings have changed or documents have gone since the last refit. */
static Status recall(Monitor *monitor) {
    const MonitorProgress *progress = &monitor->record.progress;
    SCOPED(result_close) OpenResult last = {0};
    SCOPED(json_free) cJSON *summary = NULL;
    Removal *removals;
    size_t count;
    bool complete;
    TRY(monitor_open_refit(monitor, &last));
    TRY(json_parse(str_from(last.result.summary), &summary));
    monitor->outdated = !refit_inputs_holds(summary, monitor);
    TRY(documents_removed_since(last.at.read, &last.at.corpus, progress->refit_sequence, &last.at.arena,
                                &removals, &count, &complete));
    bool deleted = !complete;
    for (size_t i = 0; i < count; i++)
        deleted |= !removals[i].replaced;
    monitor->deleted_at = deleted ? last.at.corpus.sequence : 0;
    monitor->redaction_due = count || !complete;
    labels_recheck_all(monitor);
    return STATUS_OK;
}

Status monitor_load(Monitor *monitor) {
    SCOPED(assignment_index_free) AssignmentIndex assignments = {0};
    SCOPED(buffer_free) Buffer clusters = {0};
    MonitorProgress progress = {0};
    Status status = load_assignments(monitor, &assignments, &progress, &clusters);
    if (status == STATUS_DAMAGED) {
        /* The documents are assigned again, to the clusters that there are now. */
        assignment_index_free(&assignments);
        progress.sequence = 0;
        status = start_afresh(monitor);
    }
    TRY(status);
    monitor_begin_change(monitor);
    assignment_index_free(&monitor->assignments);
    buffer_free(&monitor->clusters);
    monitor->assignments = assignments;
    monitor->clusters = clusters;
    assignments = (AssignmentIndex){0};
    clusters = (Buffer){0};
    monitor->record.progress = progress;
    monitor->broken = monitor->holds.known = false;
    monitor->corpus_seen = CORPUS_UNSEEN;
    monitor->misfits = monitor->returns = 0;
    monitor_count_misfits(monitor, entries_in(&monitor->assignments.entries));
    watches_reset(monitor->spec.watches);
    TRY(monitor_end_change(monitor));
    monitor->scanned_to = monitor->as_of;
    monitor->comparable_from = monitor->as_of == TIME_NONE ? INT64_MIN : monitor_window(monitor).from;
    return STATUS_OK;
}

Status monitor_catch_up(Monitor *monitor) {
    if (monitor->deleted)
        return service_not_found("monitor", str_from(monitor->record.name));
    if (monitor->broken)
        TRY(monitor_load(monitor));
    if (monitor->corpus_seen == CORPUS_UNSEEN)
        TRY(recall(monitor));
    uint64_t version = corpora_version(monitor->service->database, monitor->record.corpus_id).changes;
    if (version != monitor->corpus_seen || !monitor->holds.known)
        TRY(monitor_count_changes(monitor));
    monitor->corpus_seen = version;
    TRY(holds_forget_lost(&monitor->holds, monitor->service->database, monitor->record.id));
    TRY(labels_redact(monitor));
    if (monitor_clock(monitor) != monitor->as_of) {
        monitor_begin_change(monitor);
        TRY(monitor_end_change(monitor));
    }
    TRY(monitor_scan_for_spikes(monitor, SCAN_WHEN_RESTED));
    return watches_raise_events(monitor);
}

Status monitor_catch_up_fully(Monitor *monitor) {
    monitor->scan_rests_until = 0;
    return monitor_catch_up(monitor);
}

void monitor_absorb_spikes(Monitor *monitor) {
    monitor->absorbs_spikes = true;
    (void)monitor_scan_for_spikes(monitor, SCAN_NOW);
    monitor->absorbs_spikes = false;
}
